#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/scenes.hpp"

namespace warpglass::test {

/// A grid of cells as an OBJ file's text. `place` takes the column and the row, which need not be whole. With
/// a seed, the cells' diagonals are random, and so are the places of the vertices past the first
/// `even_columns`.
std::string grid_obj(int columns, int rows, const std::function<Vec3d(double, double)>& place,
                     unsigned seed = 0, int even_columns = 0);

/// The pairs of triangles that touch or cross, other than where they share a vertex. It shares no code with
/// the solver, and its signs are exact. Triangles of vertices from `first_collider` on may cross each other.
int count_intersections(const std::vector<Vec3d>& places, const std::vector<Vec3d>& triangles,
                        std::size_t first_collider = SIZE_MAX);

/// Calls `visit` with the results at the start and after each step. Returns the last.
Outcome watch(const Scene& scene, Backend backend, const std::function<void(const Outcome&)>& visit);

/// As `watch`, and expects that no frame's bodies intersect each other or a mesh collider.
Outcome watch_for_intersections(const Scene& scene, Backend backend);

/// The mean displacement of the vertices whose rest positions pass a test.
Vec3d mean_displacement(const Outcome& outcome, const std::function<bool(Vec3d)>& is_wanted);

/// The sum of the kinetic, gravitational and elastic energy, at each step.
std::vector<double> total_energy(const Outcome& outcome);

}  // namespace warpglass::test
