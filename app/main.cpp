#include "warpglass/program.hpp"

int main(int argc, char** argv) {
  return warpglass::run_program(argc, argv);
}
