#pragma once

#include <string>

#include "settings/settings.hpp"

namespace liftblas {

// For a launcher: this process and its descendants get one server, which starts now if a card seems to be there.
// `folder` is the libraries'. It changes the environment, so no other thread may be reading that.
void start_server_ahead(const Settings& settings, const std::string& folder, bool executes_next);

}  // namespace liftblas
