# The narrow counters saturate.
string model_path
bool model_valid
uint16 load_count
StateUint loading_state
bool paused
uint16 pending_sim_steps
float32 rt_measured
float32 rt_setting
