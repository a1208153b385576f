<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds_3.xml without its transport. transport.py gives the reasons. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <data_writer profile_name="mujoco_server_writer" is_default_profile="true">
      <times>
        <heartbeat_period><sec>0</sec><nanosec>100000000</nanosec></heartbeat_period>
        <nack_supression_duration><sec>0</sec><nanosec>4000000</nanosec></nack_supression_duration>
      </times>
    </data_writer>
  </profiles>
</dds>
