// A service that reads a sentence's tokens from each line of its input, and
// answers with a line that holds the sentence's embedding.

#define INGOT_WITH_POOL
#include "minilm.h"

#include <cmath>
#include <iostream>
#include <iterator>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

constexpr int64_t kStateShape[] = MINILM_OUTPUT_LAST_HIDDEN_STATE_SHAPE;
constexpr int64_t kWidth = kStateShape[2];

/// Each thread that serves requests needs one, and all may share an executor.
class Embedder {
public:
  explicit Embedder(const ingot_executor *executor)
      : executor(executor),
        arena(MINILM_ARENA_BYTES(executor->workers) / sizeof(Line) + 1) {}

  /// Returns the mean of the tokens' states, scaled to length 1.
  std::vector<float> embed(const std::vector<int64_t> &tokens) {
    std::vector<int64_t> mask(tokens.size(), 1), segments(tokens.size(), 0);
    std::vector<float> states(tokens.size() * kWidth);
    int64_t dims[MINILM_NUM_DIMS];
    dims[MINILM_DIM_SEQUENCE_LENGTH] = tokens.size();
    const void *inputs[MINILM_NUM_INPUTS];
    inputs[MINILM_INPUT_INPUT_IDS] = tokens.data();
    inputs[MINILM_INPUT_ATTENTION_MASK] = mask.data();
    inputs[MINILM_INPUT_TOKEN_TYPE_IDS] = segments.data();
    void *outputs[MINILM_NUM_OUTPUTS] = {states.data()};
    if (int status = minilm_run(arena.data(), arena.size() * sizeof(Line), dims,
                                inputs, outputs, executor))
      throw std::runtime_error(minilm_error_string(status));

    std::vector<float> embedding(kWidth);
    for (size_t i = 0; i < states.size(); ++i)
      embedding[i % kWidth] += states[i];
    float squares = 0;
    for (float sum : embedding)
      squares += sum * sum;
    for (float &sum : embedding)
      sum /= std::sqrt(squares);
    return embedding;
  }

private:
  struct alignas(INGOT_ARENA_ALIGNMENT) Line {
    char bytes[INGOT_ARENA_ALIGNMENT];
  };

  const ingot_executor *executor;
  std::vector<Line> arena;
};

int main() {
  std::unique_ptr<ingot_pool, void (*)(ingot_pool *)> pool(ingot_pool_create(0),
                                                           ingot_pool_destroy);
  if (!pool)
    return 1;
  Embedder embedder(ingot_pool_executor(pool.get()));
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    try {
      for (float value :
           embedder.embed({std::istream_iterator<int64_t>(words), {}}))
        std::cout << value << ' ';
    } catch (const std::runtime_error &error) {
      std::cout << "error: " << error.what();
    }
    std::cout << std::endl;
  }
}
