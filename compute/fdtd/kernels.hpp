#pragma once

#include "compute/fdtd/stepwise.hpp"
