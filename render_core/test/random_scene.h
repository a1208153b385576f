#pragma once

#include <mujoco/mujoco.h>

#include <cmath>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "../src/painter.h"

namespace mujoco_ros {

// A model with every kind of thing that is drawn, thrown about anew for each seed.
class RandomScene {
 public:
  explicit RandomScene(unsigned seed) : random_(seed), model_(Compile()) {
    job_.model_id = seed + 1;
    job_.assets = model_;
    job_.layout.width = 40 + Below(60);
    job_.layout.height = 20 + Below(50);
    job_.layout.near = Below(2) == 0 ? 0.001 : 0.3;
    job_.layout.far = Below(2) == 0 ? 4 : 300;
    job_.layout.fast = Below(4) == 0;
    model_->cam_projection[0] = Below(4) == 0 ? mjPROJ_ORTHOGRAPHIC : mjPROJ_PERSPECTIVE;
    model_->cam_fovy[0] = model_->cam_projection[0] == mjPROJ_ORTHOGRAPHIC ? 3 : 20 + Below(150);
    model_->vis.quality.shadowsize = 3 + Below(300);
    for (int i = 3; i < 3 * model_->ngeom; ++i) model_->geom_pos[i] = Between(-1, 1);
    for (int i = 4; i < 4 * model_->ngeom; ++i) model_->geom_quat[i] = Between(-1, 1);
    for (int i = 1; i < model_->ngeom; ++i) {
      mju_normalize4(model_->geom_quat + (4L * i));
      model_->geom_sameframe[i] = 0;
      model_->geom_rgba[(4 * i) + 3] = Below(4) == 0 ? 0.5F : 1;
    }
    for (int i = 0; i < 3; ++i) model_->cam_pos[i] += Between(-0.8, 0.8);
    TakeSnapshot();
  }

  // Puts values that no sane model has where the painter reads.
  void Spoil() {
    mjvScene& scene = job_.snapshot->scene();
    for (int i = 0; i < 12; ++i) {
      mjvGeom& geom = scene.geoms[Below(scene.ngeom)];
      mjvLight& light = scene.lights[Below(scene.nlight)];
      const std::vector<float*> places{geom.size + Below(3),
                                       geom.pos + Below(3),
                                       geom.mat + Below(9),
                                       geom.rgba + Below(4),
                                       geom.texrepeat + Below(2),
                                       &geom.shininess,
                                       light.pos + Below(3),
                                       light.dir + Below(3),
                                       &light.cutoff,
                                       scene.skinvert + Below(9),
                                       scene.flexface + Below(9),
                                       model_->mesh_vert + Below(12),
                                       model_->mesh_normal + Below(12),
                                       model_->mesh_texcoord + Below(8),
                                       model_->hfield_data + Below(9),
                                       &model_->vis.map.shadowclip,
                                       &model_->vis.map.haze};
      *places[Below(static_cast<int>(places.size()))] = Odd();
    }
    model_->geom_size[Below(3)] = Odd();
    model_->mesh_face[Below(12)] = Below(2) == 0 ? -7 : 1 << 30;
    model_->vis.quality.numslices = Below(6) - 2;
    model_->vis.quality.numstacks = Below(6) - 2;
    if (Below(8) == 0) scene.camera[0].forward[Below(3)] = Odd();
    if (Below(8) == 0) scene.camera[0].frustum_top = Odd();
  }

  // The three planes, one after the other. Empty if it failed.
  std::vector<std::uint8_t> PaintWith(Painter& painter) {
    const auto boundary = FrameBoundary::Create({kPlaneCount, 1 << 20});
    const CameraLayout& layout = job_.layout;
    std::vector<std::shared_ptr<Frame>> frames;
    boundary->Reserve({layout.PlaneBytes(0), layout.PlaneBytes(1), layout.PlaneBytes(2)}, &frames);
    std::copy(frames.begin(), frames.end(), job_.frames.begin());
    std::vector<std::uint8_t> planes;
    if (!painter.Paint(job_).ok()) return planes;
    for (int plane = 0; plane < kPlaneCount; ++plane) {
      const std::uint8_t* pixels = frames[plane]->pixels();
      planes.insert(planes.end(), pixels, pixels + layout.PlaneBytes(plane));
    }
    return planes;
  }

  Job& job() { return job_; }

 private:
  static std::shared_ptr<mjModel> Compile() {
    char error[500] = "";
    mjSpec* spec = mj_parseXMLString(kModel, nullptr, error, sizeof(error));
    if (spec == nullptr) throw std::runtime_error(error);
    spec->compiler.usethread = false;
    mjModel* model = mj_compile(spec, nullptr);
    if (model == nullptr) throw std::runtime_error(mjs_getError(spec));
    mj_deleteSpec(spec);
    return {model, &mj_deleteModel};
  }

  void TakeSnapshot() {
    mjData* data = mj_makeData(model_.get());
    mj_forward(model_.get(), data);
    mjvOption options;
    mjv_defaultOption(&options);
    for (const int flag : {mjVIS_JOINT, mjVIS_CONVEXHULL, mjVIS_BODYBVH, mjVIS_FLEXVERT}) {
      options.flags[flag] = Below(4) == 0;
    }
    options.flags[mjVIS_FLEXSKIN] = Below(2) == 0;
    job_.snapshot = std::make_shared<Snapshot>();
    job_.snapshot->Take(model_.get(), data, job_.layout, options);
    job_.snapshot->scene().flags[mjRND_FOG] = Below(3) == 0;
    mj_deleteData(data);
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  double Between(double low, double high) { return low + ((high - low) * Below(1000) / 1000); }

  float Odd() {
    const float values[] = {NAN, INFINITY, -INFINITY, 3e38F, -1e20F, 1e9F, 1e-40F, 1e-9F, 0, -1};
    return values[Below(10)];
  }

  static constexpr const char* kModel = R"(<mujoco>
    <visual><quality numslices="9" numstacks="4" numquads="2"/><map fogstart=".02" fogend=".2"/></visual>
    <asset>
      <texture type="skybox" builtin="gradient" rgb1=".3 .5 .7" width="5" height="30"/>
      <texture name="flat" type="2d" builtin="checker" rgb1=".9 .5 .1" width="13" height="6"/>
      <texture name="cube" type="cube" builtin="checker" rgb1=".1 .5 .9" width="7"/>
      <material name="flat" texture="flat" texrepeat="3 2" reflectance=".3"/>
      <material name="cube" texture="cube" texuniform="true"/>
      <mesh name="wedge" vertex="0 0 0 .5 0 0 0 .5 0 0 0 .5" face="0 2 1 0 1 3 0 3 2 1 2 3"
            texcoord="0 0 1 0 0 1 1 1"/>
      <hfield name="hill" nrow="3" ncol="3" size=".5 .4 .3 .1" elevation="0 1 0 1 3 1 0 2 0"/>
    </asset>
    <worldbody>
      <camera pos="0 -1.3 .2" xyaxes="1 0 0 0 .3 1"/>
      <light pos="1 -1 3" dir="-.3 .3 -1"/><light pos="0 0 3" dir=".2 0 -1" directional="true"/>
      <geom type="plane" size="9 9 1" pos="0 0 -.7" material="flat"/>
      <geom type="plane" size=".4 .3 .1"/><geom type="hfield" hfield="hill" material="flat"/>
      <geom type="box" size=".3 .2 .1" material="cube"/><geom size=".3" material="flat"/>
      <geom type="capsule" size=".1 .6"/><geom type="cylinder" size=".2 .1" material="cube"/>
      <geom type="mesh" mesh="wedge" material="flat"/><site name="a" size=".05"/>
      <body name="arm" pos=".3 0 .3">
        <joint/><geom type="ellipsoid" size=".1 .2 .3"/><site name="b"/>
      </body>
      <flexcomp name="cloth" type="grid" count="3 3 1" spacing=".2 .2 .2" dim="2" radius=".01">
        <edge equality="true"/>
      </flexcomp>
    </worldbody>
    <tendon><spatial width=".02"><site site="a"/><site site="b"/></spatial></tendon>
    <deformable><skin vertex="0 0 0 .5 0 0 0 0 .5" face="0 1 2">
      <bone body="arm" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1 2" vertweight="1 1 1"/>
    </skin></deformable>
  </mujoco>)";

  std::mt19937 random_;
  std::shared_ptr<mjModel> model_;
  Job job_;
};

}  // namespace mujoco_ros
