#include "follower.h"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace mujoco_ros {
namespace {

constexpr double kTurn = 2 * mjPI;
constexpr double kLargest = 1e9;  // Python clips a command to this.

Command CommandOf(const Sample& sample) {
  return {sample.motion[0], sample.motion[1], sample.effort};
}

bool IsWithinTolerance(const FollowingJoint& joint, const Sample& wanted, const Workplace& place) {
  double off = wanted.motion[0] - ValueOf(joint.position, place.data, place.drive.force());
  if (joint.is_endless) off -= std::nearbyint(off / kTurn) * kTurn;
  return std::abs(off) <= joint.tolerance[0] &&
         std::abs(wanted.motion[1] - place.data->qvel[joint.dof]) <= joint.tolerance[1] &&
         std::abs(wanted.motion[2] - place.data->qacc_warmstart[joint.dof]) <= joint.tolerance[2];
}

}  // namespace

Follower::Follower(std::shared_ptr<const Spline> spline, std::vector<FollowingJoint> joints)
    : spline_(std::move(spline)), joints_(std::move(joints)) {
  if (joints_.size() != spline_->joints()) {
    throw std::invalid_argument("the trajectory is for another number of joints");
  }
}

bool Follower::IsOrdinary(const Workplace& place) {
  const double now = static_cast<double>(place.now.episode_ns) / 1e9;
  if (now >= until_) return false;
  spline_->At(now, samples_);
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    const Sample& wanted = samples_[i];
    const bool is_sane =
        std::abs(wanted.motion[0]) <= kLargest && std::abs(wanted.motion[1]) <= kLargest;
    if (!is_sane || !IsWithinTolerance(joints_[i], wanted, place) ||
        !place.drive.CanFollow(joints_[i].joint, CommandOf(wanted))) {
      return false;
    }
  }
  return true;
}

void Follower::Run(const Workplace& place) {
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    place.drive.Follow(joints_[i].joint, CommandOf(samples_[i]));
  }
  commanded_ns_ = place.now.episode_ns;
}

}  // namespace mujoco_ros
