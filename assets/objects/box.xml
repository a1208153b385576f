<mujoco model="box">
  <worldbody>
    <body>
      <freejoint name="free"/>
      <geom name="shape" type="box" size="0.025 0.025 0.025" mass="0.1" rgba="0.55 0.3 0.75 1"/>
    </body>
  </worldbody>
</mujoco>
