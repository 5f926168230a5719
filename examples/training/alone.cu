// Trains the network of network.h.
//
//     lockstep run alone.cu -lcudnn
#include "network.h"

int main() {
  constexpr int kPictures = 32;
  Network network(kPictures);
  for (int step = 0; step <= 60; ++step) {
    const float loss = network.study(step * kPictures);
    network.learn(0.2f);
    if (step % 20 == 0) printf("step %d: loss %.3f\n", step, loss);
  }
}
