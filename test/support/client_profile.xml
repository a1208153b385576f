<?xml version="1.0" encoding="UTF-8"?>
<!-- A starting process often misses the answer to its first announcement. It then learns of the
     client only from the client's next one, which by default takes up to 3 s. -->
<dds>
  <profiles>
    <participant profile_name="client" is_default_profile="true">
      <rtps>
        <builtin>
          <discovery_config>
            <leaseAnnouncement><sec>0</sec><nanosec>100000000</nanosec></leaseAnnouncement>
          </discovery_config>
        </builtin>
      </rtps>
    </participant>
  </profiles>
</dds>
