# What `cpack` makes: warpglass, and libwarpglass-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME warpglass)
set(CPACK_PACKAGE_CONTACT "The Warpglass authors <warpglass@example.org>" CACHE STRING "The packages' maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME warpglass)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "A desktop workbench with an FDTD field solver, cloth and soft bodies, fractals
and a ray tracer, and a lab that measures why GPU code is slow. It uses an
NVIDIA GPU if there is one, and the CPU otherwise.")
# Linked libraries are found by dpkg-shlibdeps. These are loaded while it runs.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "qt6-qpa-plugins, libgl1-mesa-dri, fonts-dejavu-core")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "ffmpeg, mpi-default-bin")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "libcuda1, pocl-opencl-icd, qt6-wayland")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libwarpglass-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "Static libraries, headers and CMake files, to run Warpglass's simulations
from a program of your own or to add one.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "glslang-dev, libmeshoptimizer-dev, libwebp-dev, \
libdraco-dev, libdw-dev, libegl-dev, libembree-dev, libfmt-dev, libharminv-dev, libhdf5-dev, libhwy-dev, libmpfr-dev, \
libopenexr-dev, libopengl-dev, libpng-dev, libstb-dev, libtbb-dev, libtomlplusplus-dev, nlohmann-json3-dev, ocl-icd-opencl-dev, pkg-config, zlib1g-dev")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS
    "cmake, g++, libqcustomplot-dev, libqt6opengl6-dev, mpi-default-dev, qt6-base-dev, qt6-svg-dev, warpglass")
include(CPack)
