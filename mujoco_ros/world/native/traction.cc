#include "traction.h"

#include <array>

namespace mujoco_ros {
namespace {

using Vector = std::array<mjtNum, 3>;

// Of the point of `body` that is at `point` now, while no generalised velocity changes.
Vector CoastingAcceleration(const mjModel* model, const mjData* data, int body,
                            const mjtNum* point) {
  std::array<mjtNum, 6> spatial{};
  const int weld = model->body_weldid[body];
  if (model->body_dofnum[weld] == 0) return {};
  const int last = model->body_dofadr[weld] + model->body_dofnum[weld] - 1;
  for (int dof = last; dof >= 0; dof = model->dof_parentid[dof]) {
    mju_addToScl(spatial.data(), data->cdof_dot + (6L * dof), data->qvel[dof], 6);
  }
  const mjtNum* centre = data->subtree_com + (3L * model->body_rootid[body]);
  std::array<mjtNum, 6> acceleration{};
  std::array<mjtNum, 6> velocity{};
  mju_transformSpatial(acceleration.data(), spatial.data(), 0, point, centre, nullptr);
  mju_transformSpatial(velocity.data(), data->cvel + (6L * body), 0, point, centre, nullptr);
  Vector result{};
  mju_cross(result.data(), velocity.data(), velocity.data() + 3);
  mju_addTo3(result.data(), acceleration.data() + 3);
  return result;
}

}  // namespace

void CorrectTraction(const mjModel* model, mjData* data, const std::vector<bool>& of_bodies) {
  for (int index = 0; index < data->ncon; ++index) {
    const mjContact& contact = data->contact[index];
    const int row = contact.efc_address;
    if (row < 0 || contact.dim < 3 || contact.geom[0] < 0 || contact.geom[1] < 0) continue;
    const int first = model->geom_bodyid[contact.geom[0]];
    const int second = model->geom_bodyid[contact.geom[1]];
    if (!of_bodies[first] && !of_bodies[second]) continue;
    Vector apart = CoastingAcceleration(model, data, second, contact.pos);
    mju_subFrom3(apart.data(), CoastingAcceleration(model, data, first, contact.pos).data());
    const double damping = data->efc_KBIP[(4L * (row + 1)) + 1];
    const double share = (damping * model->opt.timestep / 2) - 1;
    for (int tangent = 0; tangent < 2; ++tangent) {
      const double change = share * mju_dot3(contact.frame + (3L * (tangent + 1)), apart.data());
      if (model->opt.cone == mjCONE_ELLIPTIC) {
        data->efc_aref[row + 1 + tangent] += change;
      } else {
        data->efc_aref[row + (2 * tangent)] += contact.friction[tangent] * change;
        data->efc_aref[row + (2 * tangent) + 1] -= contact.friction[tangent] * change;
      }
    }
  }
}

}  // namespace mujoco_ros
