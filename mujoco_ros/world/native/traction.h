#pragma once

#include <mujoco/mujoco.h>

#include <vector>

namespace mujoco_ros {

// Keeps the sticking contacts of these bodies from drifting. Call it after the velocity stage.
//
// Friction makes two bodies' velocities equal at a contact. But within a step a hand moves along an
// arc, and the thing in it along the tangent, so a carried thing would creep outwards by
// millimetres. This asks friction for the velocity that makes their displacements equal.
void CorrectTraction(const mjModel* model, mjData* data, const std::vector<bool>& of_bodies);

}  // namespace mujoco_ros
