#include "app/worker/frame_publisher.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/design.hpp"

namespace warpglass {
namespace {

void drawInto(SharedFrame& frame, const Run& run, const FrameTarget& target) {
  frame.notes =
      frame.isSpatial ? run.capability<Spatial>()->draw_spatial(target) : run.simulation().draw(target);
}

}  // namespace

FramePublisher::FramePublisher(FrameExchange& exchange, QSurface& surface, Share share)
    : exchange_(exchange), share_(std::move(share)) {
  context_.setShareContext(QOpenGLContext::globalShareContext());
  if (!context_.create() || !context_.makeCurrent(&surface)) {
    throw RunError("No OpenGL 3.3 context could be made, so there is nothing to show frames with.");
  }
  initializeOpenGLFunctions();
  whyNoInterop_ = why_no_interop();
}

FramePublisher::~FramePublisher() {
  for (int slot = 0; slot < FrameExchange::slotCount; ++slot) {
    release(slot);
  }
  context_.doneCurrent();
}

void FramePublisher::release(int slot) {
  SharedFrame& frame = exchange_.slot(slot);
  registrations_.at(slot).reset();  // unregister before the GL object is deleted
  glDeleteSync(frame.lastRead);
  glDeleteTextures(1, &frame.texture);
  glDeleteBuffers(1, &frame.vertexBuffer);
  glDeleteBuffers(1, &frame.indexBuffer);
  frame = {};
}

void FramePublisher::waitForViewport(SharedFrame& frame) {
  constexpr GLuint64 secondInNanoseconds = 1'000'000'000;
  if (frame.lastRead != nullptr) {
    glClientWaitSync(frame.lastRead, 0, secondInNanoseconds);
    glDeleteSync(std::exchange(frame.lastRead, nullptr));
  }
}

void FramePublisher::reshape(int slot, const FrameLayout& layout) {
  SharedFrame& frame = exchange_.slot(slot);
  if (frame.layout.width == layout.width && frame.layout.height == layout.height &&
      frame.layout.mesh == layout.mesh) {
    return;
  }
  release(slot);
  glGetError();
  if (layout.mesh) {
    const auto create = [&](GLuint& buffer, std::size_t bytes, const void* data, GLenum usage) {
      glGenBuffers(1, &buffer);
      glBindBuffer(GL_ARRAY_BUFFER, buffer);
      glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), data, usage);
      glBindBuffer(GL_ARRAY_BUFFER, 0);
    };
    const auto& triangles = layout.mesh->triangles;
    create(frame.vertexBuffer, layout.bytes(), nullptr, GL_DYNAMIC_DRAW);
    create(frame.indexBuffer, sizeof(std::uint32_t) * triangles.size(), triangles.data(), GL_STATIC_DRAW);
  } else {
    glGenTextures(1, &frame.texture);
    glBindTexture(GL_TEXTURE_2D, frame.texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, layout.width, layout.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 nullptr);
    glBindTexture(GL_TEXTURE_2D, 0);
  }
  if (glGetError() != GL_NO_ERROR) {
    throw RunError(fmt::format("The display cannot hold a frame of {}×{} pixels. Export can still write one.",
                               layout.width, layout.height));
  }
  frame.layout = layout;
}

bool FramePublisher::drawThroughInterop(const Run& run, int slot) {
  auto& shared = registrations_.at(slot);
  SharedFrame& frame = exchange_.slot(slot);
  try {
    if (!shared) {
      shared = frame.layout.mesh ? share_(frame.vertexBuffer, GlObject::vertex_buffer)
                                 : share_(frame.texture, GlObject::rgba8_texture);
    }
    shared->write(run.queue(), {.picture = {frame.layout.width, frame.layout.height}},
                  [&](const FrameTarget& target) { drawInto(frame, run, target); });
  } catch (const InteropError& error) {
    whyNoInterop_ = error.what();
    return false;
  }
  const auto scope = run.queue().measure_on_host({.name = "map and unmap"});
  glFinish();
  return true;
}

void FramePublisher::drawThroughMemory(const Run& run, SharedFrame& frame) {
  const FrameLayout& layout = frame.layout;
  const std::size_t bytes = layout.bytes();
  Queue& queue = run.queue();
  if (staging_.size() != bytes) {
    staging_ = Buffer<std::byte>(queue, bytes);
  }
  drawInto(frame, run, layout.target_in(staging_.data()));
  const void* data = queue.read_back(staging_.data(), bytes);

  const auto scope = queue.measure_on_host(
      {.name = "upload to GL", .bytes = static_cast<double>(bytes), .crosses_bus = queue.on_gpu()});
  if (layout.mesh) {
    glBindBuffer(GL_ARRAY_BUFFER, frame.vertexBuffer);
    glBufferSubData(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(bytes), data);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
  } else {
    glBindTexture(GL_TEXTURE_2D, frame.texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, layout.width, layout.height, GL_RGBA, GL_UNSIGNED_BYTE, data);
    glBindTexture(GL_TEXTURE_2D, 0);
  }
  glFinish();  // the viewport's context must see all of it
}

void FramePublisher::publish(const Run& run, bool inSpace) {
  const int slot = exchange_.backSlot();
  SharedFrame& frame = exchange_.slot(slot);
  Queue& queue = run.queue();
  waitForViewport(frame);
  const Spatial* spatial = inSpace ? run.capability<Spatial>() : nullptr;
  reshape(slot, spatial != nullptr ? spatial->spatial_layout() : run.simulation().layout());
  frame.isSpatial = spatial != nullptr;

  usedInterop_ = queue.on_gpu() && interopAllowed_ && !whyNoInterop_ && drawThroughInterop(run, slot);
  if (usedInterop_) {
    path_ = QObject::tr("CUDA-GL interop");
  } else {
    registrations_.at(slot).reset();
    drawThroughMemory(run, frame);
    path_ = queue.on_gpu()
                ? QObject::tr("Pinned copy: %1").arg(whyNoInterop_.value_or("interop is off").c_str())
                : QObject::tr("Upload from main memory");
  }
  exchange_.publish();
}

}  // namespace warpglass
