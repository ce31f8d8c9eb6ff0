#pragma once

// Owners of OpenGL objects. All need a GlContext to be current, and throw RunError if OpenGL fails.

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include <string>
#include <vector>

namespace warpglass::lab {

void check_gl(const char* doing);

/// An object's name, and the function that deletes such objects.
class GlName {
 public:
  using Manage = void (*)(GLsizei, GLuint*);
  using Delete = void (*)(GLsizei, const GLuint*);

  GlName(Manage create, Delete destroy) : destroy_(destroy) { create(1, &name_); }
  GlName(const GlName&) = delete;
  GlName& operator=(const GlName&) = delete;
  ~GlName() { destroy_(1, &name_); }

  GLuint get() const { return name_; }

 private:
  GLuint name_ = 0;
  Delete destroy_;
};

/// An RGBA texture of bytes or floats. Its first row is the picture's top one.
class GlTexture {
 public:
  GlTexture(int width, int height, bool floats);

  GLuint name() const { return name_.get(); }
  int width() const { return width_; }
  int height() const { return height_; }

  void upload(const void* pixels) const;

  /// Four values a pixel, with bytes scaled to 1.
  std::vector<float> download() const;

 private:
  GlName name_{glGenTextures, glDeleteTextures};
  int width_;
  int height_;
  bool floats_;
};

class GlStorage {
 public:
  /// Throws Unavailable if it exceeds the driver's largest shader storage block.
  template <class T>
  GlStorage(GLuint binding, const std::vector<T>& values)
      : GlStorage(binding, values.data(), sizeof(T) * values.size()) {}

  std::vector<float> download() const;

 private:
  GlStorage(GLuint binding, const void* data, std::size_t bytes);

  GlName name_{glGenBuffers, glDeleteBuffers};
  std::size_t bytes_;
};

struct GlSource {
  std::string name;
  std::string text;
  bool computes = false;  ///< Whether it is a compute shader, and not a fragment shader.
};

/// An embedded shader, whose extension, .comp or .frag, says which kind.
GlSource embedded_shader(const std::string& file);

/// A compute shader, or a fragment shader that covers a texture.
class GlProgram {
 public:
  explicit GlProgram(const GlSource& source);
  GlProgram(const GlProgram&) = delete;
  GlProgram& operator=(const GlProgram&) = delete;
  ~GlProgram() { glDeleteProgram(name_); }

  void use() const { glUseProgram(name_); }

  /// Sets a uniform of scalars, vectors or square matrices, if the program uses it.
  void set_uniform(const std::string& name, const std::vector<double>& values) const;

  /// Runs the shader once for each pixel. A compute shader has groups of 16 by 8, and writes to image 0.
  void cover(const GlTexture& target) const;

 private:
  GLuint name_;
  bool computes_;
  GlName framebuffer_{glGenFramebuffers, glDeleteFramebuffers};
  mutable GLuint attached_ = 0;
};

}  // namespace warpglass::lab
