#pragma once

#include "device/table.hpp"
#include "router/machine.hpp"

namespace liftblas {

// Works out an NVIDIA card's rates from its facts.
Card describe_card(const liftblas_card& card, Link link, liftblas_math math);

// From the nominal flops and bytes a second, and all of the card's memory.
Card rates_of(double single_peak, double double_peak, Index memory_bytes, double memory_rate, Link link,
              liftblas_math math);

}  // namespace liftblas
