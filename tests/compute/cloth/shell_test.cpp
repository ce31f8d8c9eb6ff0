#include <fmt/format.h>

#include <random>

#include "compute/cloth/physics/bending.hpp"
#include "compute/cloth/physics/membrane.hpp"
#include "tests/support/cloths.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

constexpr double shell_gravity = 9.81;

/// A metre of cloth that hangs along x.
constexpr auto hanging_strip = R"(
time = {step = 0.05, duration = 1.0}
solver.substeps = 1
forces = {gravity = [9.81, 0, 0], damping = 30}
material = [{name = "cotton", density = 400, thickness = 0.0005, youngs_modulus = 1e6, poisson_ratio = 0.3}]
body = [{origin = [0, 0, 0], size = [1, 0.1], vertices = [41, 5], material = "cotton"}]
pin = [{min = [-1, -1, -1], max = [0, 1, 1]}]
)";

constexpr auto clamped_mesh = R"(
time = {step = 0.05, duration = 2.0}
solver.substeps = 1
forces.damping = 20
material = [{name = "felt", density = 500, thickness = 0.001, poisson_ratio = 0}]
body = [{shape = "mesh", file = "", material = "felt"}]
pin = [{min = [-1, -1, -1], max = [1e-9, 1, 1]}]
)";

/// The strains along and across the hanging strip, half way down, where its stress is half of its weight.
std::pair<double, double> strains_half_way(const Outcome& outcome) {
  const auto now = outcome.vectors("/positions");
  constexpr int middle = 2 * 41 + 20;
  return {length(now[middle + 1] - now[middle - 1]) / 0.05 - 1,
          length(now[middle + 41] - now[middle - 41]) / 0.05 - 1};
}

TEST(ShellLaws, ForcesMatchFiniteDifferencesOfTheEnergy) {
  const cloth::ShellTriangle rest{{0, 1, 2}, 0, {1, 0.2}, {-0.25, 1.25}};
  std::mt19937 random(3);
  std::uniform_real_distribution jitter(-0.25, 0.25);
  for (int trial = 0; trial < 40; ++trial) {
    const cloth::ElementMaterial element_material{.stretching = {{3, 2, 0.7F}, {0, 0, 0.5F}},
                                                  .is_woven = trial % 2 == 0};
    std::array corners{Vec3d{}, Vec3d{1, 0, 0}, Vec3d{0.2, 0.8, 0}, Vec3d{0.5, -0.9, 0.3}};
    for (Vec3d& corner : corners) {
      corner += {jitter(random), jitter(random), jitter(random)};
    }
    for (int i = 0; i < 12; ++i) {
      constexpr double h = 2e-3;
      const auto moved = [&](double by) {
        auto x = corners;
        x.at(i / 3)[i % 3] += by;
        return x;
      };
      const auto stretched = [&](double by) {
        const auto x = moved(by);
        return cloth::MembraneElement(rest, element_material, {}, x[1] - x[0], x[2] - x[0]);
      };
      const cloth::Hinge hinge{{0, 1, 2, 3}, 0.8, 0.6};
      const auto folded = [&](double by) { return cloth::dihedral_of(hinge, moved(by).data()); };
      EXPECT_NEAR(folded(0).slopes().at(i / 3)[i % 3],
                  (folded(h).angle_from_rest(hinge) - folded(-h).angle_from_rest(hinge)) / (2 * h), 3e-4);
      if (i < 9) {
        EXPECT_NEAR(stretched(0).force(i / 3)[i % 3],
                    (stretched(-h).energy() - stretched(h).energy()) / (2 * h), 3e-4);
      }
    }
  }
}

BACKEND_SUITE(Shells);

TEST_P(Shells, CantileverHangsAsTheElasticaSaysOnAnyMesh) {
  // Weight over bending stiffness, and the heavy elastica's reach and drop as shares of the length.
  constexpr std::array<Vec3d, 5> elastica{{{0.5, 0.997779, 0.0623058},
                                           {2, 0.966893, 0.238507},
                                           {10, 0.656354, 0.7002},
                                           {50, 0.245015, 0.907917},
                                           {200, 0.10742, 0.956769}}};
  const ScratchFolder folder;
  for (const unsigned seed : {0, 1}) {
    const auto place = [](double column, double row) { return Vec3d{0.002 * (column - 1), 0, 0.002 * row}; };
    Scene scene = scene_of("cloth", clamped_mesh);
    scene.set("body.0.file", folder.write(fmt::format("strip{}.obj", seed), grid_obj(51, 4, place, seed, 1)));
    for (const auto& [gamma, reach, drop] : elastica) {
      scene.set("material.0.youngs_modulus",
                12 * 500 * shell_gravity * std::pow(0.1, 3) / (square(0.001) * gamma));
      const Outcome outcome = finish(scene, GetParam());
      const Vec3d tip = mean_displacement(outcome, [](Vec3d at) { return at.x > 0.0999; }) / 0.1;
      // The requirement is 2%, but a model that does not converge would pass that on a mesh as regular as
      // this.
      EXPECT_LT(length(tip - Vec3d{reach - 1, -drop, 0}), 0.004) << gamma << ", " << seed;
      EXPECT_THAT(outcome.warnings, ::testing::IsEmpty());
    }
  }
}

TEST_P(Shells, CurvedStripSagsAsCastiglianoSaysOrUnrollsIfFlatAtRest) {
  constexpr double radius = 0.1;
  const ScratchFolder folder;
  const auto place = [](double column, double row) {
    const double angle = (column - 1) * pi / 80;
    return Vec3d{radius * std::sin(angle), radius * (std::cos(angle) - 1), 0.004 * row};
  };
  Scene scene = scene_of("cloth", clamped_mesh, {"material.0.youngs_modulus=2e10"});
  scene.set("body.0.file", folder.write("arc.obj", grid_obj(41, 3, place)));
  const auto tip = [&] {
    return mean_displacement(finish(scene, GetParam()), [](Vec3d at) { return at.y < -0.0999; });
  };

  // The unit-load method: the weight's moment times that of a unit load at the tip, along the arc.
  const double weight = 500 * 0.001 * shell_gravity;
  double sum = 0;
  for (int i = 0; i < 1000; ++i) {
    const double angle = (i + 0.5) * pi / 2000;
    sum += (std::cos(angle) - (pi / 2 - angle) * std::sin(angle)) * (1 - std::sin(angle)) * pi / 2000;
  }
  EXPECT_NEAR(-tip().y / (sum * weight * std::pow(radius, 4) / (2e10 * 1e-9 / 12)), 1, 0.01);

  scene.set("body.0.rest", "flat");
  EXPECT_NEAR(tip().x, radius * (pi / 2 - 1), 0.001);
}

TEST_P(Shells, StretchedSheetReturnsItsYoungsModulusAndPoissonsRatio) {
  for (const double modulus : {1e5, 1e10}) {
    const auto [along, across] = strains_half_way(
        finish(scene_of("cloth", hanging_strip, {fmt::format("material.0.youngs_modulus={}", modulus)}),
               GetParam()));
    EXPECT_NEAR(400 * shell_gravity * 0.5 / along / modulus, 1, 0.002);
    EXPECT_NEAR(-across / along / 0.3, 1, 0.002);
  }
}

TEST_P(Shells, WovenSheetStretchesByItsWarpWeftAndShear) {
  constexpr double warp = 8e7;
  constexpr double weft = 4e7;
  constexpr double shear = 1e7;
  for (const double degrees : {0, 45, 90}) {
    const Overrides woven{"material.0.kind=woven", "material.0.youngs_modulus=8e7",
                          "material.0.weft_modulus=4e7", "material.0.shear_modulus=1e7",
                          fmt::format("body.0.warp_degrees={}", degrees)};
    const double c = square(std::cos(degrees * pi / 180));
    const double compliance =
        c * c / warp + square(1 - c) / weft + c * (1 - c) * (1 / shear - 2 * 0.3 / warp);
    const double along = strains_half_way(finish(scene_of("cloth", hanging_strip, woven), GetParam())).first;
    EXPECT_NEAR(along / (400 * shell_gravity * 0.5 * compliance), 1, 0.01) << degrees;
  }
}

TEST_P(Shells, MeasuredRigidityBendsTheWarpAndTheWeftApart) {
  for (const auto& [degrees, rigidity] : {std::pair{0, 0.04}, {90, 0.1}}) {
    const Outcome outcome =
        finish(scene_of("cloth", hanging_strip,
                        {"forces.gravity=[0, -9.81, 0]", "material.0.bending_rigidity=[0.04, 0.1]",
                         "material.0.poisson_ratio=0", "body.0.origin=[-0.005, 0, 0]",
                         "body.0.size=[0.205, 0.02]", "body.0.vertices=[42, 3]", "pin.0.max=[1e-9, 1, 1]",
                         fmt::format("body.0.warp_degrees={}", degrees)}),
               GetParam());
    const double sag = 400 * 0.0005 * shell_gravity * std::pow(0.2, 4) / (8 * rigidity);
    EXPECT_NEAR(-mean_displacement(outcome, [](Vec3d at) { return at.x > 0.199; }).y / sag, 1, 0.01);
  }
}

TEST_P(Shells, StrainStaysUnderItsLimit) {
  for (const auto& [kind, integrator] :
       {std::pair{"material.0.kind=isotropic", "solver.integrator=implicit_euler"},
        {"material.0.kind=woven", "solver.integrator=implicit_euler"},
        {"material.0.kind=isotropic", "solver.integrator=bdf2"},
        {"material.0.kind=woven", "solver.integrator=bdf2"}}) {
    // Without the limit, it would stretch by 20% half way down.
    const Overrides soft{kind,
                         integrator,
                         "material.0.youngs_modulus=1e4",
                         "material.0.poisson_ratio=0",
                         "material.0.strain_limit=0.05",
                         "solver.substeps=0",
                         "time.duration=0.5"};
    const Outcome outcome =
        watch(scene_of("cloth", hanging_strip, soft), GetParam(), [](const Outcome& frame) {
          const auto now = frame.vectors("/positions");
          for (std::size_t i = 1; i < now.size(); ++i) {
            ASSERT_LT(i % 41 == 0 ? 0 : length(now[i] - now[i - 1]) / 0.025 - 1, 0.0505);
          }
        });
    EXPECT_GT(strains_half_way(outcome).first, 0.045);
  }
}

TEST_P(Shells, PressureSwellsABalloonAsLaplaceSays) {
  // The poles' vertices are sewn together, and so is the seam. Its faces are wound inwards.
  const ScratchFolder folder;
  const auto place = [](double column, double row) {
    return Vec3d{std::sin(row * pi / 24) * std::cos(column * pi / 24), std::cos(row * pi / 24),
                 std::sin(row * pi / 24) * std::sin(column * pi / 24)};
  };
  Scene scene = scene_of("cloth", clamped_mesh,
                         {"forces.gravity=[0, 0, 0]", "time.duration=0.5", "body.0.pressure=20",
                          "material.0.poisson_ratio=0.3"});
  scene.remove("pin", 0);
  scene.set("body.0.file", folder.write("ball.obj", grid_obj(48, 24, place)));
  const Outcome outcome = finish(scene, GetParam());
  const auto now = outcome.vectors("/positions");
  const auto masses = outcome.dataset("/masses");
  double swelling = 0;
  double mass = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    swelling += masses[i] * (length(now[i]) - 1);
    mass += masses[i];
  }
  // The tension on the rest length is p r² / 2R.
  const double strain = swelling / mass;
  EXPECT_NEAR(strain / (20 * square(1 + strain) * (1 - 0.3) / (2 * 1e6 * 0.001)), 1, 0.01);
}

}  // namespace
}  // namespace warpglass::test
