#include "traction.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mujoco_ros {
namespace {

// The speed at which things that lie within each other are moved apart, in m/s.
constexpr double kPartingSpeed = 0.25;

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

// Changes the wanted acceleration of a contact, given along its normal and its two tangents.
void Shift(const mjModel* model, mjData* data, const mjContact& contact, const Vector& change) {
  mjtNum* wanted = data->efc_aref + contact.efc_address;
  if (model->opt.cone == mjCONE_ELLIPTIC) {
    mju_addTo3(wanted, change.data());
    return;
  }
  for (int edge = 0; edge < 2 * (contact.dim - 1); ++edge) {
    const int tangent = edge / 2;
    const double along = tangent < 2 ? contact.friction[tangent] * change.at(1 + tangent) : 0;
    wanted[edge] += change[0] + (edge % 2 == 0 ? along : -along);
  }
}

// The speed at which a contact slides, times its friction.
double Sliding(const mjModel* model, const mjData* data, const mjContact& contact) {
  const mjtNum* velocity = data->efc_vel + contact.efc_address;
  if (model->opt.cone == mjCONE_ELLIPTIC) {
    return std::hypot(contact.friction[0] * velocity[1], contact.friction[1] * velocity[2]);
  }
  return std::max(std::abs(velocity[0] - velocity[1]), std::abs(velocity[2] - velocity[3])) / 2;
}

// The part of a contact's wanted acceleration that would part its geoms faster than kPartingSpeed.
double Throw(const mjData* data, const mjContact& contact) {
  const mjtNum* row = data->efc_KBIP + (4L * contact.efc_address);
  const double push = row[0] * row[2] * (contact.includemargin - contact.dist);
  return std::max(0.0, push - (row[1] * kPartingSpeed));
}

}  // namespace

void CorrectTraction(const mjModel* model, mjData* data, const std::vector<bool>& of_bodies) {
  for (int index = 0; index < data->ncon; ++index) {
    const mjContact& contact = data->contact[index];
    if (contact.efc_address < 0 || contact.geom[0] < 0 || contact.geom[1] < 0) continue;
    const int first = model->geom_bodyid[contact.geom[0]];
    const int second = model->geom_bodyid[contact.geom[1]];
    if (!of_bodies[first] && !of_bodies[second]) continue;
    if (contact.dim == 1) {
      data->efc_aref[contact.efc_address] -= Throw(data, contact);
      continue;
    }
    Vector apart = CoastingAcceleration(model, data, second, contact.pos);
    mju_subFrom3(apart.data(), CoastingAcceleration(model, data, first, contact.pos).data());
    const double damping = data->efc_KBIP[(4L * (contact.efc_address + 1)) + 1];
    const double share = (damping * model->opt.timestep / 2) - 1;
    const bool of_wheel = std::any_of(contact.geom, contact.geom + 2, [&](int geom) {
      return model->geom_type[geom] == mjGEOM_ELLIPSOID && of_bodies[model->geom_bodyid[geom]];
    });
    const double lift = of_wheel ? damping * Sliding(model, data, contact) : 0;
    Shift(model, data, contact,
          {-lift - Throw(data, contact), share * mju_dot3(contact.frame + 3, apart.data()),
           share * mju_dot3(contact.frame + 6, apart.data())});
  }
}

}  // namespace mujoco_ros
