// The manager loads and switches controllers only with the help of a control cycle, and a paused
// simulation has none. Extra cycles would give controllers a period of zero, and their number would
// differ from run to run. So this file does that part of a cycle alone. It is compiled without
// access control.
#include "manager_internals.h"

namespace mujoco_ros::control {

const std::vector<controller_manager::ControllerSpec>& CycleControllers(
    controller_manager::ControllerManager& manager) {
  return manager.rt_controllers_wrapper_.update_and_get_used_by_rt_list();
}

void AllowSwitch(controller_manager::ControllerManager& manager) {
  auto& request = manager.switch_params_;
  if (!request.do_switch) return;
  if (request.activate_asap) {
    manager.manage_switch();
  } else {
    request.ready_to_switch = true;
  }
}

std::mutex& ServicesMutex(controller_manager::ControllerManager& manager) {
  return manager.services_lock_;
}

}  // namespace mujoco_ros::control
