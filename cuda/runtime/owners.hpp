// Move-only owners of what the CUDA runtime hands out.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include "cuda/runtime/check.hpp"

namespace swarmfit::gpu {

// A release can only fail after an error that a checked call has reported.
template <auto kRelease>
struct Release {
  template <class T>
  void operator()(T* handle) const {
    static_cast<void>(kRelease(handle));
  }
};

template <class Handle, auto kRelease>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Release<kRelease>>;

using Queue = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using Library = Owner<cudaLibrary_t, cudaLibraryUnload>;
template <class T>
using DeviceArray = Owner<T*, cudaFree>;
template <class T>
using PinnedArray = Owner<T*, cudaFreeHost>;

inline Queue make_queue() {
  cudaStream_t stream = nullptr;
  SWARMFIT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Queue(stream);
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  SWARMFIT_CUDA(cudaEventCreate(&event));
  return Event(event);
}

template <class T>
DeviceArray<T> device_array(std::size_t count) {
  void* memory = nullptr;
  if (count > 0) SWARMFIT_CUDA(cudaMalloc(&memory, count * sizeof(T)));
  return DeviceArray<T>(static_cast<T*>(memory));
}

template <class T>
PinnedArray<T> pinned_array(std::size_t count) {
  void* memory = nullptr;
  if (count > 0) SWARMFIT_CUDA(cudaMallocHost(&memory, count * sizeof(T)));
  return PinnedArray<T>(static_cast<T*>(memory));
}

// Queues a copy in any direction.
template <class T>
void copy(T* to, const T* from, std::size_t count, const Queue& queue) {
  if (count == 0) return;
  SWARMFIT_CUDA(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, queue.get()));
}

inline void wait(const Queue& queue) { SWARMFIT_CUDA(cudaStreamSynchronize(queue.get())); }

template <class T>
DeviceArray<T> device_copy(std::span<const T> values, const Queue& queue) {
  DeviceArray<T> array = device_array<T>(values.size());
  copy(array.get(), values.data(), values.size(), queue);
  wait(queue);
  return array;
}

}  // namespace swarmfit::gpu
