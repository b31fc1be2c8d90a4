#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "definition/connection.h"
#include "definition/task.h"

namespace landfall {

/// A folder of definitions. Each is read when it is asked for, so a broken one does not stop the others.
class Workspace {
 public:
  explicit Workspace(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path state_folder() const { return folder_ / ".landfall"; }

  std::vector<std::string> connection_names() const;
  bool has_connection(const std::string& name) const;
  /// `named_at` is where the name was written, for the error if there is no such connection.
  Connection connection(const std::string& name, const Location& named_at = {}) const;
  /// The connections of one type.
  std::vector<Connection> connections(std::string_view type) const;
  /// Adds a top-level key to a connection's file, keeping its comments.
  void add_to_connection(const std::string& name, const std::string& key, const std::string& value) const;

  /// All tasks, or those of one datasource.
  std::vector<std::string> task_names(const std::string& datasource = "") const;
  bool has_task(const std::string& name) const;
  /// A task file with its datasource's settings, or a remembered one-line task.
  Node task_definition(const std::string& name) const;
  Task task(const std::string& name, Node definition) const;

  /// Writes a task's file. One that exists and says something else is not replaced.
  void save_task(const std::string& name, const Node& definition) const;
  /// Keeps a one-line task, so that other commands can name it.
  void remember_line(const std::string& name, const Node& definition) const;

  /// Parses a file by its path in the workspace.
  Node read(const std::string& file) const;

 private:
  /// The path in the workspace of `folder/name.yml` or `.yaml`, or "".
  std::string file_of(std::string_view folder, std::string_view name) const;
  std::vector<std::string> names_in(const std::string& folder) const;

  std::filesystem::path folder_;
};

/// Whether text can name a connection, task, datasource or part of a volume.
bool is_name(std::string_view text);

}  // namespace landfall
