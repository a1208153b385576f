<mujoco model="empty"/>
