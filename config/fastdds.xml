<?xml version="1.0" encoding="UTF-8"?>
<!-- For nodes in separate processes. Fast DDS's own shared memory, 512 KiB, is smaller than one
     stereo pair, and it takes 3 s to notice an image that it has dropped. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
  </transport_descriptors>

  <participant profile_name="lbf" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
