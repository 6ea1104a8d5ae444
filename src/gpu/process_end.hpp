// A process that would end without our threads must end with them.
#pragma once

namespace liftblas {

// Whether the program's own threads have all ended, as they can if the main one leaves by pthread_exit.
bool is_program_gone();

}  // namespace liftblas
