#include "compute/lab/apis/gl_objects.hpp"

#include "compute/core/errors.hpp"
#include "compute/core/math/host_device.hpp"
#include "compute/lab/measure/workbench.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab {
namespace {

void attach(GLuint program, GLenum kind, const std::string& text) {
  const char* start = text.c_str();
  const GLuint shader = glCreateShader(kind);
  glShaderSource(shader, 1, &start, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
  glDeleteShader(shader);  // the program keeps it alive
}

}  // namespace

void check_gl(const char* doing) {
  if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
    throw RunError(std::string("OpenGL failed while ") + doing + ", with error " + std::to_string(error));
  }
}

GlTexture::GlTexture(int width, int height, bool floats) : width_(width), height_(height), floats_(floats) {
  glBindTexture(GL_TEXTURE_2D, name());
  glTexStorage2D(GL_TEXTURE_2D, 1, floats ? GL_RGBA32F : GL_RGBA8, width, height);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);

  // New memory may still hold the last variant's picture, which would pass the check.
  upload(std::vector<float>(std::size_t{4} * width * height).data());
  check_gl("making a texture");
}

void GlTexture::upload(const void* pixels) const {
  glBindTexture(GL_TEXTURE_2D, name());
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, floats_ ? GL_FLOAT : GL_UNSIGNED_BYTE,
                  pixels);
  glFinish();
}

std::vector<float> GlTexture::download() const {
  std::vector<float> values(std::size_t{4} * width_ * height_);
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  glBindTexture(GL_TEXTURE_2D, name());
  glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, values.data());
  check_gl("reading a texture");
  return values;
}

GlStorage::GlStorage(GLuint binding, const void* data, std::size_t bytes) : bytes_(bytes) {
  GLint64 largest = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &largest);
  if (static_cast<GLint64>(bytes) > largest) {
    throw Unavailable("this OpenGL's storage buffers are too small");
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, name_.get());
  glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(bytes), data, GL_STATIC_COPY);
  check_gl("making a buffer");
}

std::vector<float> GlStorage::download() const {
  // Read through a staging buffer: a driver may permanently move a buffer that the host reads into host
  // memory.
  const GlName staging(glGenBuffers, glDeleteBuffers);
  const auto bytes = static_cast<GLsizeiptr>(bytes_);
  std::vector<float> values(bytes_ / sizeof(float));
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  glBindBuffer(GL_COPY_READ_BUFFER, name_.get());
  glBindBuffer(GL_COPY_WRITE_BUFFER, staging.get());
  glBufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STREAM_READ);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, bytes);
  glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, bytes, values.data());
  check_gl("reading a buffer");
  return values;
}

GlSource embedded_shader(const std::string& file) {
  return {file, excerpt(file), file.ends_with(".comp")};
}

GlProgram::GlProgram(const GlSource& source) : name_(glCreateProgram()), computes_(source.computes) {
  attach(name_, computes_ ? GL_COMPUTE_SHADER : GL_FRAGMENT_SHADER, source.text);
  if (!computes_) {
    attach(name_, GL_VERTEX_SHADER, excerpt("cover.vert"));
  }
  glLinkProgram(name_);
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked == GL_FALSE) {
    std::string log(1000, '\0');
    GLsizei length = 0;
    glGetProgramInfoLog(name_, static_cast<GLsizei>(log.size()), &length, log.data());
    glDeleteProgram(name_);
    throw RunError(source.name + " did not compile: " + log.substr(0, length));
  }
}

void GlProgram::set_uniform(const std::string& name, const std::vector<double>& values) const {
  const GLuint index = glGetProgramResourceIndex(name_, GL_UNIFORM, name.c_str());
  if (index == GL_INVALID_INDEX) {
    return;
  }
  GLint count = 0;
  GLenum type = 0;
  glGetActiveUniform(name_, index, 0, nullptr, &count, &type, nullptr);
  const GLint location = glGetUniformLocation(name_, name.c_str());
  const auto set = [&]<class T>(void (*send)(GLint, GLsizei, const T*)) {
    send(location, count, std::vector<T>(values.begin(), values.end()).data());
  };
  const auto set_matrix = [&](auto send) {
    send(location, count, GL_FALSE, std::vector<float>(values.begin(), values.end()).data());
  };
  use();
  switch (type) {
      // clang-format off: a table
    case GL_FLOAT: case GL_BOOL: set(glUniform1fv); break;
    case GL_FLOAT_VEC2: set(glUniform2fv); break;
    case GL_FLOAT_VEC3: set(glUniform3fv); break;
    case GL_FLOAT_VEC4: set(glUniform4fv); break;
    case GL_INT: set(glUniform1iv); break;
    case GL_INT_VEC2: set(glUniform2iv); break;
    case GL_INT_VEC3: set(glUniform3iv); break;
    case GL_INT_VEC4: set(glUniform4iv); break;
    case GL_UNSIGNED_INT: set(glUniform1uiv); break;
    case GL_FLOAT_MAT2: set_matrix(glUniformMatrix2fv); break;
    case GL_FLOAT_MAT3: set_matrix(glUniformMatrix3fv); break;
    case GL_FLOAT_MAT4: set_matrix(glUniformMatrix4fv); break;
    default: throw Unavailable("the lab cannot give OpenGL a uniform of the type of " + name);
      // clang-format on
  }
  check_gl("setting a uniform");
}

void GlProgram::cover(const GlTexture& target) const {
  use();
  if (computes_) {
    glBindImageTexture(0, target.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute(divide_rounding_up(target.width(), 16), divide_rounding_up(target.height(), 8), 1);
    return;
  }
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
  if (attached_ != target.name()) {
    attached_ = target.name();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, attached_, 0);
  }
  glViewport(0, 0, target.width(), target.height());
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace warpglass::lab
