#include <utility>

#include "ptx/declarations.hpp"
#include "ptx/opcode.hpp"
#include "ptx/operands.hpp"
#include "ptx/syntax.hpp"
#include "ptx/tokens.hpp"
#include "support/text.hpp"

namespace shakedown::sim::ptx {
namespace {

class BodyReader {
 public:
  BodyReader(Tokens& tokens, Function& function) : tokens_(tokens), function_(function) {}

  void read() {
    while (true) {
      if (tokens_.accept("{")) {
        function_.outer_scopes.push_back(scope_);
        scope_ = function_.outer_scopes.size() - 1;
      } else if (tokens_.accept("}")) {
        if (scope_ == 0) return;
        scope_ = function_.outer_scopes[scope_];
      } else if (tokens_.at_directive()) {
        read_directive();
      } else if (!tokens_.accept(";")) {
        read_statement();
      }
    }
  }

 private:
  void read_directive() {
    if (tokens_.accept(".loc")) {
      const auto file = static_cast<unsigned>(read_integer(tokens_));
      const auto line = static_cast<unsigned>(read_integer(tokens_));
      tokens_.skip_line();
      if (line == 0) return;  // code that the optimizer merged or moved keeps the line before it
      file_ = file;
      line_ = line;
    } else if (tokens_.accept(".pragma") || tokens_.accept(".callprototype") || tokens_.accept(".calltargets")) {
      tokens_.skip_past(";");
    } else if (!function_.labels.empty() && tokens_.accept(".branchtargets")) {
      do {
        function_.labels.back().targets.push_back(tokens_.take());
      } while (tokens_.accept(","));
    } else {
      Declaration declaration = read_declaration(tokens_);
      declaration.element.scope = scope_;
      do {
        function_.variables.push_back(read_variable(tokens_, declaration));
      } while (tokens_.accept(","));
    }
  }

  void read_statement() {
    Statement statement;
    statement.scope = scope_;
    statement.file = file_;
    statement.line = line_;
    if (tokens_.accept("@")) {
      statement.guard_negated = tokens_.accept("!");
      statement.guard = tokens_.take();
    }
    statement.opcode = tokens_.take();
    if (tokens_.accept(":")) {
      function_.labels.push_back({statement.opcode, scope_, function_.statements.size(), {}});
      return;
    }
    try {
      while (!tokens_.accept(";")) {
        if (!statement.operands.empty()) tokens_.expect(",");
        statement.operands.push_back(read_operand(tokens_));
      }
    } catch (const SyntaxError&) {  // It fails if a thread reaches it. The module's other kernels still run.
      statement.readable = false;
      tokens_.skip_past(";");
    }
    function_.statements.push_back(std::move(statement));
  }

  Tokens& tokens_;
  Function& function_;
  unsigned scope_ = 0, file_ = 0, line_ = 0;
};

std::vector<Variable> read_parameters(Tokens& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.accept("(")) return parameters;
  while (!tokens.accept(")")) {
    if (!parameters.empty()) tokens.expect(",");
    const Declaration declaration = read_declaration(tokens);
    parameters.push_back(read_variable(tokens, declaration));
  }
  return parameters;
}

void read_function(Tokens& tokens, bool is_visible, Module& module) {
  Function function;
  function.is_visible = is_visible;
  function.is_kernel = tokens.take() == ".entry";
  function.results = read_parameters(tokens);
  function.name = tokens.take();
  function.parameters = read_parameters(tokens);
  while (!tokens.accept("{")) {
    const std::string_view word = tokens.take();
    if (word == ";") return;
    if (word == ".pragma") tokens.skip_past(";");
    if (word != ".maxntid" && word != ".reqntid") continue;
    function.max_threads = 1;
    do {
      function.max_threads *= static_cast<unsigned>(read_integer(tokens));
    } while (tokens.accept(","));
  }
  BodyReader(tokens, function).read();
  module.functions[function.name] = std::move(function);
}

// A string token's text. The compiler writes bytes outside ASCII in octal.
std::string unquoted(std::string_view token) {
  std::string text;
  for (std::size_t i = 1; i + 1 < token.size(); ++i) {
    if (token[i] == '\\' && i + 4 < token.size() && token[i + 1] >= '0' && token[i + 1] <= '3') {
      text += static_cast<char>((token[i + 1] - '0') * 64 + (token[i + 2] - '0') * 8 + (token[i + 3] - '0'));
      i += 3;
    } else {
      text += token[token[i] == '\\' ? ++i : i];
    }
  }
  return text;
}

void read_file_name(Tokens& tokens, Module& module) {
  std::string& path = module.files[static_cast<unsigned>(read_integer(tokens))];
  path = unquoted(tokens.take());
  if (!starts_with(tokens.peek(), "\"")) return;
  const std::string name = unquoted(tokens.take());  // so that was its directory
  path = starts_with(name, "/") ? name : path + "/" + name;
}

void read_definition(Tokens& tokens, Module& module) {
  const bool is_extern = tokens.accept(".extern");
  const bool is_visible = tokens.accept(".visible") || tokens.accept(".weak") || tokens.accept(".common");
  if (tokens.peek() == ".entry" || tokens.peek() == ".func") {
    read_function(tokens, is_visible, module);
    return;
  }
  const Declaration declaration = read_declaration(tokens);
  Variable variable = read_variable(tokens, declaration);
  tokens.expect(";");
  variable.is_extern = is_extern;
  variable.is_visible = is_visible;
  module.variables[variable.name] = std::move(variable);
}

}  // namespace

Module parse(std::string_view text) {
  if (text.substr(0, text.find(".version")).find("NVIDIA") != std::string_view::npos) {
    throw SyntaxError("NVIDIA's compiler made its PTX. Compile its source with shakedown-cc");
  }
  Tokens tokens(text);
  Module module;
  while (!tokens.peek().empty()) {
    if (tokens.peek() == ".version" || tokens.peek() == ".target" || tokens.peek() == ".address_size") {
      tokens.skip_line();
    } else if (tokens.accept(".file")) {
      read_file_name(tokens, module);
    } else if (tokens.accept(".section")) {
      tokens.skip_past("}");
    } else if (tokens.accept(".pragma") || tokens.accept(".alias")) {
      tokens.skip_past(";");
    } else {
      read_definition(tokens, module);
    }
  }
  return module;
}

}  // namespace shakedown::sim::ptx
