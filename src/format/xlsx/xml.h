#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "bytes/stream.h"

struct XML_ParserStruct;

namespace landfall::xlsx {

Error damaged(std::string_view why);

/// Names are without their namespace prefixes.
class Attributes {
 public:
  explicit Attributes(const char** pairs) : pairs_(pairs) {}
  /// Empty if absent.
  std::string_view operator[](std::string_view name) const;

 private:
  const char** pairs_;
};

/// Streams one part of a workbook through the functions below, which may throw.
class XmlParser {
 public:
  explicit XmlParser(std::unique_ptr<Input> bytes);
  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;
  virtual ~XmlParser();

 protected:
  /// Parses on until a `pause`, or returns false at the end.
  bool run();
  void pause();

  virtual void on_start(std::string_view name, const Attributes& attributes) = 0;
  virtual void on_end(std::string_view /*name*/) {}

  /// Where character data goes, if anywhere.
  std::string* text_target = nullptr;

 private:
  template <class Step>
  static void guard(void* self, Step step);

  std::unique_ptr<Input> bytes_;
  XML_ParserStruct* parser_;
  std::exception_ptr failure_;
  std::size_t depth_ = 0;
  std::size_t bytes_since_event_ = 0;
};

}  // namespace landfall::xlsx
