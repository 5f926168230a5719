#include <atomic>
#include <oneapi/dnnl/dnnl.hpp>
#include <oneapi/dnnl/dnnl_threadpool.hpp>

#include "libs/cudnn/geometry.h"

namespace lockstep::libs::dnn {
namespace {

using dnnl::memory;

thread_local bool isInPiece = false;

class Threads final : public dnnl::threadpool_interop::threadpool_iface {
 public:
  explicit Threads(const Crew& crew) : crew_(crew) {}

  int get_num_threads() const override { return static_cast<int>(crew_.threads); }
  bool get_in_parallel() const override { return isInPiece; }
  uint64_t get_flags() const override { return 0; }
  void wait() override {}

  void parallel_for(int count, const std::function<void(int, int)>& work) override {
    try {
      crew_.share(count, [&](uint64_t piece) {
        isInPiece = true;
        work(static_cast<int>(piece), count);
        isInPiece = false;
      });
    } catch (...) {  // NOLINT(bugprone-empty-catch): the context has failed, and has said why.
    }
  }

 private:
  const Crew& crew_;
};

Sizes joined(Sizes front, const Sizes& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

memory::desc inAnyLayout(const Sizes& sizes) {
  return {sizes, memory::data_type::f32, memory::format_tag::any};
}

/// Fresh pages would cost a tenth of a large convolution's time, so one call's memory serves the
/// next.
class Scratch {
 public:
  Scratch() : blocks_(spare.exchange(nullptr)) {
    if (!blocks_) blocks_ = std::make_unique<Blocks>();
  }
  ~Scratch() { delete spare.exchange(blocks_.release()); }

  memory take(size_t index, const memory::desc& layout, const dnnl::engine& engine) {
    memory& block = (*blocks_)[index];
    const auto bytes = static_cast<Int>(layout.get_size());
    if (!block || block.get_desc().get_size() < layout.get_size())
      block = memory({{bytes}, memory::data_type::u8, memory::format_tag::a}, engine);
    return {layout, engine, block.get_data_handle()};
  }

 private:
  using Blocks = std::array<memory, 3>;

  static inline std::atomic<Blocks*> spare;
  std::unique_ptr<Blocks> blocks_;
};

/// Moves each array between the packed layout and the one that the primitive has chosen.
template <class Primitive>
void execute(dnnl::stream& stream, const typename Primitive::primitive_desc& choice,
             std::array<std::pair<int, float*>, 3> inputsThenResult) {
  std::unordered_map<int, memory> arguments;
  Scratch scratch;
  memory packed, chosen;
  for (const auto& [role, data] : inputsThenResult) {
    const memory::desc layout = choice.query_md(dnnl::query::exec_arg_md, role);
    const Sizes sizes = layout.get_dims();
    packed =
        memory({sizes, memory::data_type::f32, packedStridesOf(sizes)}, stream.get_engine(), data);
    chosen = layout == packed.get_desc()
                 ? packed
                 : scratch.take(arguments.size(), layout, stream.get_engine());
    if (chosen != packed && arguments.size() < 2)
      dnnl::reorder(packed, chosen).execute(stream, packed, chosen);
    arguments.emplace(role, chosen);
  }
  Primitive(choice).execute(stream, arguments);
  if (chosen != packed) dnnl::reorder(chosen, packed).execute(stream, chosen, packed);
  stream.wait();
}

}  // namespace

void convolveWithOneDnn(const Crew& crew, Direction direction, const Geometry& it, float* x,
                        float* w, float* y) {
  static const dnnl::engine& engine = *new dnnl::engine(dnnl::engine::kind::cpu, 0);
  Threads threads(crew);
  dnnl_threadpool_interop_set_max_concurrency(threads.get_num_threads());
  dnnl::stream stream = dnnl::threadpool_interop::make_stream(engine, &threads);

  const auto& [padding, strides, dilations] = it.windows.slide;
  Sizes gaps = dilations;
  for (Int& gap : gaps) --gap;
  const Sizes filters =
      it.groups > 1 ? Sizes{it.groups, it.filters, it.channels} : Sizes{it.filters, it.channels};
  const auto source = inAnyLayout(joined({it.images, it.groups * it.channels}, it.windows.input)),
             weights = inAnyLayout(joined(filters, it.windows.window)),
             target = inAnyLayout(joined({it.images, it.groups * it.filters}, it.windows.output));
  constexpr auto kDirect = dnnl::algorithm::convolution_direct;
  const dnnl::convolution_forward::primitive_desc forward(engine, dnnl::prop_kind::forward_training,
                                                          kDirect, source, weights, target, strides,
                                                          gaps, padding, padding);
  switch (direction) {
    case Direction::Forward:
      return execute<dnnl::convolution_forward>(
          stream, forward, {{{DNNL_ARG_SRC, x}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_DST, y}}});
    case Direction::BackwardData:
      return execute<dnnl::convolution_backward_data>(
          stream,
          {engine, kDirect, source, weights, target, strides, gaps, padding, padding, forward},
          {{{DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_WEIGHTS, w}, {DNNL_ARG_DIFF_SRC, x}}});
    case Direction::BackwardFilter:
      return execute<dnnl::convolution_backward_weights>(
          stream,
          {engine, kDirect, source, weights, target, strides, gaps, padding, padding, forward},
          {{{DNNL_ARG_SRC, x}, {DNNL_ARG_DIFF_DST, y}, {DNNL_ARG_DIFF_WEIGHTS, w}}});
  }
}

}  // namespace lockstep::libs::dnn
