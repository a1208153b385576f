#include "lockstep_manager.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "manager_internals.h"
#include "node_clock.h"
#include "rclcpp/executors/multi_threaded_executor.hpp"
#include "starting.h"

namespace mujoco_ros::control {
namespace {

constexpr std::chrono::microseconds kStartPoll{200};
// A controller's callback may wait for another. More threads would only cost memory.
constexpr std::size_t kExecutorThreads = 3;

rclcpp::NodeOptions ManagerNodeOptions(const Options& options) {
  std::vector<std::string> arguments{"--ros-args"};
  arguments.insert(arguments.end(), options.ros_arguments.begin(), options.ros_arguments.end());
  // The description comes with the exchange. The manager would take another from its topic.
  arguments.insert(arguments.end(), {"-p", "use_sim_time:=true", "-r", kSilentClock, "-r",
                                     "robot_description:=/_mujoco_ros/silent_description"});
  return controller_manager::get_cm_node_options()
      .arguments(arguments)
      .append_parameter_override("use_sim_time", true)
      .use_clock_thread(false);
}

}  // namespace

LockstepManager::LockstepManager(exchange::ManagerEnd& end, const Options& options)
    : end_(end),
      spawn_(options.spawn),
      robot_(end.layout()),
      executor_(std::make_shared<rclcpp::executors::MultiThreadedExecutor>(
          rclcpp::ExecutorOptions(), kExecutorThreads)) {
  hardware_interface::ResourceManagerParams params;
  params.clock = std::make_shared<rclcpp::Clock>(RCL_STEADY_TIME);  // For statistics alone.
  params.logger = rclcpp::get_logger("resource_manager");
  auto resources = std::make_unique<SimulatedResources>(params, robot_);
  resources_ = resources.get();
  manager_ = std::make_shared<controller_manager::ControllerManager>(
      std::move(resources), executor_, "controller_manager", options.node_namespace,
      ManagerNodeOptions(options));
  if (manager_->get_parameter("update_rate").as_int() <= 0) {
    throw std::runtime_error("its update_rate must be positive");
  }
  std_msgs::msg::String description;
  description.data = end.layout().description;
  manager_->robot_description_callback(description);
  executor_->add_node(manager_);
  spinner_ = std::thread([this] { executor_->spin(); });
}

LockstepManager::~LockstepManager() {
  rclcpp::shutdown();  // The manager then shuts down its controllers, and the executor returns.
  spinner_.join();
}

void LockstepManager::Serve(exchange::Request request) {
  stamp_ns_ = end_.stamp_ns();
  SetClocks();
  robot_.TakeStates(end_.states());
  switch (request) {
    case exchange::Request::kStart:
      Start();
      break;
    case exchange::Request::kShow:
      for (SimulatedSystem* system : resources_->systems()) system->ShowStates();
      break;
    case exchange::Request::kTick:
      Tick();
      break;
  }
}

void LockstepManager::BetweenTicks() {
  SetClocks();
  AllowSwitch(*manager_);
}

void LockstepManager::SetClocks() {
  SetClock(*manager_->get_clock(), stamp_ns_);
  for (const auto& controller : CycleControllers(*manager_)) {
    SetClock(*controller.c->get_node()->get_clock(), stamp_ns_);
  }
}

void LockstepManager::Start() {
  last_tick_ns_ = -1;
  auto started = std::async(std::launch::async, &LockstepManager::StartControllers, this);
  while (started.wait_for(kStartPoll) != std::future_status::ready) BetweenTicks();
  started.get();
}

void LockstepManager::StartControllers() {
  const auto reset_hardware = [this] {
    for (SimulatedSystem* system : resources_->systems()) system->StartAfresh();
  };
  if (std::exchange(has_started_, true)) {
    Restart(*manager_, reset_hardware);
  } else {
    reset_hardware();
    Spawn(*manager_, spawn_);
  }
}

void LockstepManager::Tick() {
  const std::int64_t elapsed_ns =
      last_tick_ns_ < 0 ? std::nano::den / rate() : stamp_ns_ - last_tick_ns_;
  last_tick_ns_ = stamp_ns_;
  const auto period = rclcpp::Duration::from_nanoseconds(elapsed_ns);
  // The manager refuses a time of 0. The controllers get that of its clock in any case.
  const rclcpp::Time time(std::max<std::int64_t>(stamp_ns_, 1), RCL_ROS_TIME);
  std::unique_lock lock(resources_->mutex());
  manager_->read(time, period);
  lock.unlock();
  manager_->update(time, period);
  lock.lock();
  manager_->write(time, period);
  lock.unlock();
  robot_.GiveCommands(end_.commands());
  if (stamp_ns_ != 0) return;
  // Or their next period would be short by that nanosecond, in the first episode only.
  for (const auto& controller : CycleControllers(*manager_)) {
    if (controller.c->get_update_rate() >= rate()) {
      *controller.last_update_cycle_time = rclcpp::Time(0, 0, RCL_ROS_TIME);
    }
  }
}

}  // namespace mujoco_ros::control
