// The other end of an exchange, for the server's tests. It takes the manager's command line.
//
// It goes by files beside the path that it was started as. `rate` has its ticks a second. `law` is
// read at each request, and has a word (`answer`, `dawdle`, `hang`, `crash` or `fail`) and then a
// value and its growth per tick for each part of each command. `requests` gets a line for each.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

#include "../manager/lifetime.h"
#include "exchange.h"

namespace {

using mujoco_ros::exchange::Request;

double NextNumber(std::istream& words) {
  std::string word;
  return words >> word ? std::stod(word) : std::stod("nan");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::filesystem::path folder = std::filesystem::path(argv[0]).parent_path();
  const mujoco_ros::control::Lifetime lifetime(std::stoi(argv[1]));
  mujoco_ros::exchange::ManagerEnd end(std::stoi(argv[4]));
  std::uint32_t rate = 0;
  std::ifstream(folder / "rate") >> rate;
  std::ofstream(folder / "pid") << getpid();
  std::ofstream log(folder / "requests");
  log.precision(17);
  log << "request stamp";
  for (const std::string& name : end.layout().states) log << ' ' << name;
  log << std::endl;

  for (int ticks = 0; !lifetime.is_over();) {
    const auto request = end.Await(std::chrono::milliseconds(10));
    if (!request) continue;
    std::ifstream law;
    std::string manner = "hang";
    while (manner == "hang") {
      law = std::ifstream(folder / "law");
      law >> manner;
      if (manner == "hang") std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    if (manner == "crash") _exit(3);
    if (manner == "dawdle" && ticks % 7 == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
    }
    log << static_cast<int>(*request) << ' ' << end.stamp_ns();
    for (std::size_t i = 0; i < end.layout().states.size(); ++i) log << ' ' << end.states()[i];
    log << std::endl;
    if (request == Request::kStart) ticks = 0;
    if (request == Request::kTick) {
      const std::size_t count = end.layout().joints.size() * mujoco_ros::exchange::kCommandSize;
      for (std::size_t i = 0; i < count; ++i) {
        const double value = NextNumber(law);
        end.commands()[i] = value + (ticks * NextNumber(law));
      }
      ++ticks;
    }
    end.Answer(rate, manner == "fail" ? "it was told to" : "");
  }
}
