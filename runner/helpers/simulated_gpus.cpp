// Prints the facts of the simulated GPUs as a list in JSON, for `shakedown run --simulate`.
#include <shakedown/simulated_gpus.hpp>
#include <shakedown/text.hpp>

namespace sd = shakedown;

int main() { sd::print("[{}]\n", sd::join(sd::texts_of(sd::read_simulated_gpus(), sd::facts_text), ",")); }
