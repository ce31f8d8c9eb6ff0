#pragma once

#include <QOpenGLShaderProgram>
#include <QVector3D>

#include "compute/core/math/vec.hpp"

namespace warpglass {

/// Compiles and links two files of resources/shaders.
inline void buildProgram(QOpenGLShaderProgram& program, const QString& vertex, const QString& fragment) {
  program.addShaderFromSourceFile(QOpenGLShader::Vertex, ":/shaders/" + vertex);
  program.addShaderFromSourceFile(QOpenGLShader::Fragment, ":/shaders/" + fragment);
  program.link();
}

inline QVector3D toQt(Vec3 vector) {
  return {vector.x, vector.y, vector.z};
}

}  // namespace warpglass
