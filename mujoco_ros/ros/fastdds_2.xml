<?xml version="1.0" encoding="UTF-8"?>
<!-- transport.py gives the reasons. Fast DDS 2 and 3 spell the times differently. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>16777216</segment_size>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="mujoco_server" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_shared_memory</transport_id>
        </userTransports>
      </rtps>
    </participant>
    <data_writer profile_name="mujoco_server_writer" is_default_profile="true">
      <times>
        <heartbeatPeriod><sec>0</sec><nanosec>100000000</nanosec></heartbeatPeriod>
        <nackSupressionDuration><sec>0</sec><nanosec>4000000</nanosec></nackSupressionDuration>
      </times>
    </data_writer>
  </profiles>
</dds>
