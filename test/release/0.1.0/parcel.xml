<mujoco model="parcel">
  <worldbody>
    <body name="parcel">
      <freejoint/>
      <geom name="shell" type="box" size="0.05 0.05 0.05" mass="0.4"/>
    </body>
  </worldbody>
</mujoco>
