#include "store/http/xml.h"

#include <expat.h>

#include <memory>
#include <new>

#include "base/text.h"

namespace landfall {
namespace {

struct Reading {
  const std::function<void(std::string_view, std::string_view)>& found;
  std::string path;
  std::string text;
};

void element_starts(void* data, const char* name, const char** attributes) {
  auto& reading = *static_cast<Reading*>(data);
  if (!reading.path.empty()) reading.path += '/';
  reading.path += name;
  reading.text.clear();
  for (; attributes[0] != nullptr; attributes += 2) reading.found(reading.path + '@' + attributes[0], attributes[1]);
}

void element_ends(void* data, const char* /*name*/) {
  auto& reading = *static_cast<Reading*>(data);
  reading.found(reading.path, reading.text);
  reading.text.clear();
  const std::size_t slash = reading.path.rfind('/');
  reading.path.resize(slash == std::string::npos ? 0 : slash);
}

void text_comes(void* data, const char* text, int size) { static_cast<Reading*>(data)->text.append(text, size); }

}  // namespace

bool read_xml(std::string_view document, const std::function<void(std::string_view, std::string_view)>& found) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr), XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  Reading reading{found};
  XML_SetUserData(parser.get(), &reading);
  XML_SetElementHandler(parser.get(), element_starts, element_ends);
  XML_SetCharacterDataHandler(parser.get(), text_comes);
  document = trim(document);  // Slow operations send spaces first, to keep the connection alive.
  return XML_Parse(parser.get(), document.data(), static_cast<int>(document.size()), XML_TRUE) == XML_STATUS_OK;
}

std::map<std::string, std::string> xml_values(std::string_view document) {
  std::map<std::string, std::string> values;
  if (!read_xml(document, [&](std::string_view path, std::string_view text) { values.emplace(path, text); })) return {};
  return values;
}

}  // namespace landfall
