// The process that the `ros2_control` plugin starts:
//   lockstep_manager SERVER_PID NAMESPACE run DESCRIPTOR [CONTROLLER...] --ros-args [ARGUMENT...]
//   lockstep_manager SERVER_PID NAMESPACE describe DESCRIPTOR
// The second writes the text of the topic robot_description to DESCRIPTOR, once there is one.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "exchange.h"
#include "lifetime.h"
#include "lockstep_manager.h"
#include "log_tap.h"
#include "rclcpp/rclcpp.hpp"
#include "std_msgs/msg/string.hpp"

namespace mujoco_ros::control {
namespace {

// While nothing is asked, the manager's services wait this long for each thing they need of us.
constexpr std::chrono::milliseconds kIdlePoll{5};

int Describe(const Options& options, const Lifetime& lifetime) {
  const auto node = std::make_shared<rclcpp::Node>("_description_reader", options.node_namespace);
  std::optional<std::string> text;
  const auto subscription = node->create_subscription<std_msgs::msg::String>(
      "robot_description", rclcpp::QoS(1).transient_local(),
      [&text](const std_msgs::msg::String& message) { text = message.data; });
  rclcpp::executors::SingleThreadedExecutor executor;
  executor.add_node(node);
  while (!text && !lifetime.is_over()) executor.spin_once(kIdlePoll);
  const bool is_written = text && write(options.descriptor, text->data(), text->size()) ==
                                      static_cast<ssize_t>(text->size());
  return is_written ? 0 : 1;
}

int Run(const Options& options, const Lifetime& lifetime) {
  exchange::ManagerEnd end(options.descriptor);
  std::optional<LockstepManager> manager;
  while (!lifetime.is_over()) {
    const std::optional<exchange::Request> request = end.Await(kIdlePoll);
    if (!request) {
      if (manager) manager->BetweenTicks();
      continue;
    }
    try {
      if (request == exchange::Request::kStart) TakeLoggedErrors();
      if (!manager) manager.emplace(end, options);
      manager->Serve(*request);
      end.Answer(manager->rate());
    } catch (const std::exception& error) {
      end.Answer(manager ? manager->rate() : 0, error.what() + TakeLoggedErrors());
    }
  }
  return 0;
}

int Main(const std::vector<std::string>& words) {
  if (words.size() < 4) {
    std::fputs("The ros2_control plugin of mujoco_ros starts this program itself.\n", stderr);
    return 2;
  }
  const Lifetime lifetime(std::stoi(words[0]));
  const auto ros_flag = std::find(words.begin() + 4, words.end(), "--ros-args");
  Options options;
  options.node_namespace = words[1];
  options.descriptor = std::stoi(words[3]);
  options.spawn.assign(words.begin() + 4, ros_flag);
  if (ros_flag != words.end()) options.ros_arguments.assign(ros_flag + 1, words.end());
  rclcpp::init(0, nullptr, rclcpp::InitOptions(), rclcpp::SignalHandlerOptions::None);
  TapLog();
  const int status = words[2] == "describe" ? Describe(options, lifetime) : Run(options, lifetime);
  rclcpp::shutdown();
  return status;
}

}  // namespace
}  // namespace mujoco_ros::control

int main(int argc, char** argv) {
  try {
    return mujoco_ros::control::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lockstep_manager: %s\n", error.what());
    return 1;
  }
}
