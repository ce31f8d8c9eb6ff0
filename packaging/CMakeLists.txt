include(CMakePackageConfigHelpers)

# The library
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Warpglass)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/warpglass)
install(TARGETS warpglass_compute EXPORT WarpglassCompute COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${header_folder})
install(EXPORT WarpglassCompute NAMESPACE warpglass:: DESTINATION ${config_folder} COMPONENT library)
install(DIRECTORY ../include/warpglass/ DESTINATION ${header_folder} COMPONENT library)
# What <warpglass/warpglass.hpp> includes. All other headers are internal.
set(public_headers
    core/device/buffer.hpp
    core/device/cuda_check.hpp
    core/device/devices.hpp
    core/device/launch.cuh
    core/device/launch.hpp
    core/device/launch_shapes.hpp
    core/device/parallel.hpp
    core/device/queue.hpp
    core/distributed/ranks.hpp
    core/errors.hpp
    core/files/input_files.hpp
    core/graphics/camera.hpp
    core/graphics/color.hpp
    core/graphics/frame.hpp
    core/math/host_device.hpp
    core/math/vec.hpp
    core/run/results.hpp
    core/run/run.hpp
    core/scene/parameter.hpp
    core/scene/scene.hpp
    core/simulation.hpp
    core/state_archive.hpp
    core/timing/counters.hpp
    core/timing/stopwatch.hpp
    core/timing/timeline.hpp
    io/io.hpp)
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ../compute/${header} DESTINATION ${header_folder}/compute/${folder} COMPONENT library)
endforeach()
configure_file(WarpglassConfig.cmake.in WarpglassConfig.cmake @ONLY)
write_basic_package_version_file(WarpglassConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/WarpglassConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/WarpglassConfigVersion.cmake
              ../cmake/Kernels.cmake
        DESTINATION ${config_folder} COMPONENT library)
install(FILES copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libwarpglass-dev COMPONENT library)
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libwarpglass-dev COMPONENT library)
if(NOT WARPGLASS_APP)
  return()
endif()
install(TARGETS warpglass_app warpglass_widgets ${WARPGLASS_RESOURCE_TARGETS} EXPORT WarpglassApp
        ARCHIVE COMPONENT library
        OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpglass COMPONENT library)
if(TARGET warpglass_injection)
  set(recorder_folder ${CMAKE_INSTALL_LIBDIR}/warpglass)
  install(TARGETS warpglass_injection EXPORT WarpglassApp LIBRARY DESTINATION ${recorder_folder} COMPONENT program)
  file(RELATIVE_PATH from_program /${CMAKE_INSTALL_BINDIR} /${recorder_folder})
  set_target_properties(warpglass PROPERTIES INSTALL_RPATH $ORIGIN/${from_program})
endif()
install(EXPORT WarpglassApp NAMESPACE warpglass:: DESTINATION ${config_folder} COMPONENT library)

# The program
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(data ${CMAKE_INSTALL_DATADIR})
set(manual ${data}/doc/warpglass)
set(man_page ${CMAKE_CURRENT_BINARY_DIR}/warpglass.1)
configure_file(warpglass.1 ${man_page} @ONLY)
execute_process(COMMAND gzip -9nf ${man_page} COMMAND_ERROR_IS_FATAL ANY)

install(TARGETS warpglass)
install(FILES warpglass.desktop DESTINATION ${data}/applications)
install(FILES warpglass.xml DESTINATION ${data}/mime/packages)
install(FILES ../resources/icons/warpglass.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
install(FILES completion.bash DESTINATION ${data}/bash-completion/completions RENAME warpglass)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES copyright ../README.md ../ARCHITECTURE.md ../CHANGELOG.md DESTINATION ${manual})
install(DIRECTORY ../docs ../resources/examples ../resources/kernels DESTINATION ${manual})

include(Debian.cmake)
