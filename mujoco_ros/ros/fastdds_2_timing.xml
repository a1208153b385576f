<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds_2.xml without its transport. transport.py gives the reasons. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <data_writer profile_name="mujoco_server_writer" is_default_profile="true">
      <times>
        <heartbeatPeriod><sec>0</sec><nanosec>100000000</nanosec></heartbeatPeriod>
        <nackSupressionDuration><sec>0</sec><nanosec>4000000</nanosec></nackSupressionDuration>
      </times>
    </data_writer>
  </profiles>
</dds>
