#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "controller_manager/controller_manager.hpp"
#include "exchange.h"
#include "robot_values.h"
#include "simulated_resources.h"

namespace mujoco_ros::control {

// The command line.
struct Options {
  int descriptor = -1;  // Of the exchange.
  std::string node_namespace;
  std::vector<std::string> spawn;
  std::vector<std::string> ros_arguments;  // For the manager's node, and so for its controllers.
};

// ros2_control's manager, with the simulator as its hardware and as its clock.
// One thread makes all calls. The nodes' callbacks run on others.
class LockstepManager {
 public:
  LockstepManager(exchange::ManagerEnd& end, const Options& options);
  ~LockstepManager();
  LockstepManager(const LockstepManager&) = delete;
  LockstepManager& operator=(const LockstepManager&) = delete;

  [[nodiscard]] std::uint32_t rate() const { return manager_->get_update_rate(); }

  // Throws if it fails.
  void Serve(exchange::Request request);

  // What the manager's services need of this thread. No controller is updated.
  void BetweenTicks();

 private:
  void Start();
  void StartControllers();
  void Tick();
  void SetClocks();

  exchange::ManagerEnd& end_;
  std::vector<std::string> spawn_;
  RobotValues robot_;
  std::shared_ptr<rclcpp::Executor> executor_;
  SimulatedResources* resources_ = nullptr;  // The manager owns them.
  std::shared_ptr<controller_manager::ControllerManager> manager_;
  std::thread spinner_;
  std::int64_t stamp_ns_ = 0;
  std::int64_t last_tick_ns_ = -1;
  bool has_started_ = false;
};

}  // namespace mujoco_ros::control
