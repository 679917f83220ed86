// A BoardInfo as JSON. It is apart from that header, which nearly every file includes.
#pragma once

#include <shakedown/json.hpp>

#include "machine/board_info.hpp"

namespace shakedown {

inline void to_json(Json& json, const BoardInfo& info) {
  json = {{"model", info.model},
          {"l4t", info.l4t},
          {"power_mode", info.power_mode},
          {"container", info.container},
          {"wsl", info.wsl}};
}

inline void from_json(const Json& json, BoardInfo& info) {
  info = {json.value("model", ""), json.value("l4t", ""), json.value("power_mode", ""), json.value("container", false),
          json.value("wsl", false)};
}

}  // namespace shakedown
