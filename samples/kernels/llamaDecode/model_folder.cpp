// Reads a model as Hugging Face's transformers saves it: config.json, and one or more safetensors files.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>

#include <nlohmann/json.hpp>
#include <shakedown/check.hpp>

#include "model.hpp"

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

[[noreturn]] void refuse(const fs::path& file, const std::string& problem) {
  shakedown::fail(shakedown::Cause::setup, file.string() + ": " + problem);
}

std::ifstream open_file(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream || !fs::is_regular_file(file)) refuse(file, "it is missing, or can't be read");
  return stream;
}

// Calls `read`, and names the file in any complaint about its JSON.
template <class Read>
auto reading(const fs::path& file, const Read& read) {
  try {
    return read();
  } catch (const json::exception& error) {
    refuse(file, std::string("it is damaged: ") + error.what());
  }
}

// transformers writes null for a setting that has its default.
json setting(const json& object, const char* name, const json& fallback = nullptr) {
  return object.contains(name) && !object[name].is_null() ? object[name] : fallback;
}

// Llama 3 stretches its context by slowing the slow rotations. It keeps the fast ones, and blends those between.
void stretch(std::vector<float>& frequencies, const json& rope) {
  const double factor = rope.at("factor"), low = rope.at("low_freq_factor"), high = rope.at("high_freq_factor");
  const double trained_context = rope.at("original_max_position_embeddings");
  for (float& frequency : frequencies) {
    const double turns = trained_context * frequency / (2 * M_PI);
    const double kept = std::clamp((turns - low) / (high - low), 0.0, 1.0);
    frequency = static_cast<float>(frequency * (kept + (1 - kept) / factor));
  }
}

std::vector<float> read_frequencies(const fs::path& file, const json& settings, unsigned head_size) {
  // Version 5 of transformers moved these settings into rope_parameters.
  const json rope = setting(settings, "rope_scaling", setting(settings, "rope_parameters", json::object()));
  const json type = setting(rope, "rope_type", setting(rope, "type", "default"));
  if (type != "default" && type != "llama3") refuse(file, "the rope_type " + type.dump() + " is not supported");
  const double base = setting(rope, "rope_theta", setting(settings, "rope_theta", 10000));
  if (base <= 0) refuse(file, "rope_theta must be positive");
  std::vector<float> frequencies = rotary_frequencies(head_size, base);
  if (type == "llama3") stretch(frequencies, rope);
  return frequencies;
}

Config read_config(const fs::path& file) {
  const json settings = json::parse(open_file(file));
  const auto require = [&](const char* name, const json& supported, const json& fallback) {
    const json value = setting(settings, name, fallback);
    if (value != supported)
      refuse(file, name + (" is " + value.dump()) + ", and only " + supported.dump() + " is supported");
  };
  require("model_type", "llama", nullptr);
  require("hidden_act", "silu", "silu");
  require("attention_bias", false, false);
  require("mlp_bias", false, false);
  if (!setting(settings, "quantization_config").is_null()) {
    refuse(file, "a model that is already quantized is not supported. Give the original, with --bits 4");
  }

  const auto size = [&](const char* name, unsigned unit, unsigned limit, const json& fallback = nullptr) {
    const json value = setting(settings, name, fallback);
    if (!value.is_number_unsigned() || value == 0 || value > limit || value.get<unsigned>() % unit != 0) {
      refuse(file, name + (" is " + value.dump()) + ", but must be " +
                       (unit == 1 ? "a whole number" : "a multiple of " + std::to_string(unit)) + " from " +
                       std::to_string(unit) + " to " + std::to_string(limit));
    }
    return value.get<unsigned>();
  };
  Config config;
  config.layers = size("num_hidden_layers", 1, 1024);
  config.hidden = size("hidden_size", 32, 1 << 20);
  config.feed_forward = size("intermediate_size", 32, 1 << 20);
  config.heads = size("num_attention_heads", 1, 1024);
  config.cache_heads = size("num_key_value_heads", 1, config.heads, config.heads);
  config.head_size = size("head_dim", 32, 128, config.hidden / config.heads);
  config.vocabulary = size("vocab_size", 1, 1 << 24);
  config.longest_context = size("max_position_embeddings", 1, 1 << 30, 2048U);
  if (config.heads % config.cache_heads != 0) refuse(file, "num_key_value_heads must divide num_attention_heads");
  if (128 % config.head_size != 0) refuse(file, "only a head_dim of 32, 64 or 128 is supported");
  config.epsilon = setting(settings, "rms_norm_eps", 1e-6);
  config.tied = setting(settings, "tie_word_embeddings", false);
  config.frequencies = read_frequencies(file, settings, config.head_size);
  // This is one token or a list of them, and a loop over a JSON number visits that number.
  for (const json& token : setting(settings, "eos_token_id")) config.end_tokens.push_back(token);
  return config;
}

// Where a tensor lies.
struct Entry {
  fs::path file;
  std::shared_ptr<std::ifstream> stream;
  std::string type;
  std::vector<std::uint64_t> shape;
  std::uint64_t offset = 0, bytes = 0;
};

// A safetensors file is 8 bytes that give its header's length, then that header in JSON, and then the values.
void read_header(const fs::path& file, std::map<std::string, Entry>& entries) {
  const auto stream = std::make_shared<std::ifstream>(open_file(file));
  const std::uint64_t file_size = fs::file_size(file), longest_header = 100'000'000;
  std::uint64_t length = 0;
  stream->read(reinterpret_cast<char*>(&length), sizeof length);
  if (!*stream || length > std::min(file_size - sizeof length, longest_header)) {
    refuse(file, "it is cut short, or is not a safetensors file");
  }
  std::string text(length, '\0');
  stream->read(text.data(), static_cast<std::streamsize>(length));

  const json header = json::parse(text);
  const std::uint64_t start = sizeof length + length;
  for (const auto& item : header.items()) {
    if (item.key() == "__metadata__") continue;
    const json& tensor = item.value();
    const std::uint64_t begin = tensor.at("data_offsets").at(0), end = tensor.at("data_offsets").at(1);
    if (begin > end || end > file_size - start) refuse(file, "it is cut short: " + item.key() + " lies past its end");
    entries[item.key()] = {file, stream, tensor.at("dtype"), tensor.at("shape"), start + begin, end - begin};
  }
}

// A large model is split into several files, which an index lists.
std::vector<fs::path> weight_files(const fs::path& folder) {
  const fs::path single = folder / "model.safetensors", index = folder / "model.safetensors.index.json";
  if (fs::exists(single) || !fs::exists(index)) return {single};
  std::vector<fs::path> files;
  reading(index, [&] {
    const json contents = json::parse(open_file(index));
    for (const json& name : contents.at("weight_map")) {
      const fs::path file = folder / name.get<std::string>();
      if (std::find(files.begin(), files.end(), file) == files.end()) files.push_back(file);
    }
  });
  return files;
}

std::vector<half> read_row(const Entry& entry, const std::string& name, size_t row, size_t columns) {
  const size_t value_bytes = entry.type == "F32" ? 4 : 2;
  std::vector<char> bytes(columns * value_bytes);
  entry.stream->seekg(static_cast<std::streamoff>(entry.offset + row * bytes.size()));
  if (!entry.stream->read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    refuse(entry.file, name + " can't be read");
  }

  const bool is_half = entry.type == "F16";
  std::vector<half> values(columns);
  for (size_t i = 0; i < columns; ++i) {
    std::uint16_t last_two = 0, first_two = 0;
    std::memcpy(&last_two, &bytes[(i + 1) * value_bytes - 2], 2);
    if (value_bytes == 4) std::memcpy(&first_two, &bytes[i * value_bytes], 2);
    const std::uint32_t bits = std::uint32_t{last_two} << 16 | first_two;  // BF16 is the upper half of an FP32 value
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    values[i] = is_half ? half(__half_raw{last_two}) : __float2half(value);
    if (!std::isfinite(__half2float(values[i]))) refuse(entry.file, name + " holds NaN, or a value too large for FP16");
  }
  return values;
}

Tensor tensor_of(const Entry& entry, const std::string& name, unsigned rows, unsigned columns) {
  if (entry.type != "F16" && entry.type != "BF16" && entry.type != "F32") {
    refuse(entry.file, name + " has the type " + entry.type + ", and only F16, BF16 and F32 are supported");
  }
  const json shape = entry.shape, wanted = rows == 1 && shape.size() == 1 ? json{columns} : json{rows, columns};
  if (shape != wanted) {
    refuse(entry.file, name + " has the shape " + shape.dump() + ", but config.json calls for " + wanted.dump());
  }
  if (entry.bytes != std::uint64_t{rows} * columns * (entry.type == "F32" ? 4 : 2)) {
    refuse(entry.file, "it is damaged: the length of " + name + " doesn't fit its shape");
  }
  return {rows, columns, [=](size_t row) { return read_row(entry, name, row, columns); }};
}

}  // namespace

Model load_model(const std::string& folder) {
  const fs::path config_file = fs::path(folder) / "config.json";
  const Config config = reading(config_file, [&] { return read_config(config_file); });
  std::map<std::string, Entry> entries;
  for (const fs::path& file : weight_files(folder)) reading(file, [&] { read_header(file, entries); });

  Model model(config, [&](const std::string& name, unsigned rows, unsigned columns) {
    const auto entry = entries.extract(name);
    if (!entry) refuse(folder, "the model has no tensor " + name);
    return tensor_of(entry.mapped(), name, rows, columns);
  });
  // A model that was run without some of its weights would give wrong answers, and no error. Older files also hold the
  // rotary frequencies, and a second copy of a tied embedding.
  for (const auto& [name, entry] : entries) {
    if (name != "lm_head.weight" && name.find("rotary_emb.inv_freq") == std::string::npos) {
      refuse(entry.file, "config.json describes a model that has no use for " + name);
    }
  }
  return model;
}
