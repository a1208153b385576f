# Wall time in seconds. The ema_ fields are moving averages for one call.
string plugin_type
float32 load_time
float32 reset_time
float32 ema_steptime_control  # before_step
float32 ema_steptime_passive  # Always 0: no hook runs inside the engine.
float32 ema_steptime_render  # Always 0: no hook runs on the render thread.
float32 ema_steptime_last_stage  # after_step
