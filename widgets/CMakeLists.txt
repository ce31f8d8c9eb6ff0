find_package(Qt6 6.4 REQUIRED GLOBAL COMPONENTS Widgets OpenGLWidgets PrintSupport Svg)
find_package(QCustomPlotQt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_library(warpglass_widgets STATIC ${sources})
set_target_properties(warpglass_widgets PROPERTIES AUTOMOC ON EXPORT_NAME widgets)
target_link_libraries(warpglass_widgets
  PUBLIC warpglass::compute Qt6::Widgets Qt6::OpenGLWidgets
  PRIVATE QCustomPlotQt6 Qt6::PrintSupport Qt6::Svg)
target_compile_options(warpglass_widgets PRIVATE ${WARPGLASS_LIGHT_OPTIMIZATION})
warpglass_unity_build(warpglass_widgets)
warpglass_restrict_includes(warpglass_widgets compute/core compute/charts)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB files CONFIGURE_DEPENDS ${resources}/shaders/* ${resources}/icons/* ${resources}/thumbnails/*)
qt_add_resources(warpglass_widgets resources PREFIX / BASE ${resources} FILES ${files} OUTPUT_TARGETS resource_targets)
set(WARPGLASS_RESOURCE_TARGETS ${resource_targets} PARENT_SCOPE)
