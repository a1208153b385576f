<mujoco model="sphere">
  <worldbody>
    <body>
      <freejoint name="free"/>
      <geom name="shape" size="0.03" mass="0.1" rgba="0.95 0.5 0.15 1"/>
    </body>
  </worldbody>
</mujoco>
