#pragma once

#include <mujoco/mujoco.h>

#include <vector>

namespace mujoco_ros {

// Mends three flaws in the stiff contacts of these bodies. Call it after the velocity stage.
//
// Friction makes two bodies' velocities equal at a contact. But within a step a hand moves along an
// arc, and the thing in it along the tangent, so a carried thing would creep outwards by
// millimetres. This asks friction for the velocity that makes their displacements equal.
//
// MuJoCo lifts a sliding contact, by its speed times its friction, so a skidding wheel would hop.
// This takes that lift away from wheels, which are ellipsoids.
//
// A robot that is put a centimetre into the floor would be thrown. This lets it rise slowly.
void CorrectTraction(const mjModel* model, mjData* data, const std::vector<bool>& of_bodies);

}  // namespace mujoco_ros
