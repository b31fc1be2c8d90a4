#pragma once

#include "target/volume/jobs.h"

/// Checks that keep a job from destroying or doubling what has already landed.
namespace landfall {

/// Whether the job would overwrite another file's output.
bool takes_anothers_name(const TargetContext& context, const VolumeLayout& layout, const OutputJob& job, bool is_full);

/// For such a job whose output is there: throws unless the bytes are the same or the user has asked for it.
void check_overwrite(const TargetContext& context, const VolumeLayout& layout, const OutputJob& job);

/// For a job whose output is there: throws if that holds what `after_load` has deleted from the source.
void check_only_copy(const TargetContext& context, const VolumeLayout& layout, const OutputJob& job);

/// Throws if adding bytes to the end of the existing copy would spoil it.
void check_copy_append(const VolumeLayout& layout, const OutputJob& job);

/// Fails the parcels of each job whose name is a folder's, before other files of its change could get their names.
void check_no_folder_in_the_way(const VolumeLayout& layout, std::span<const OutputJob> jobs);

/// Drops the replaced spans whose part is gone, and fails each parcel whose old rows are not where they were put.
void check_replaced_rows(const VolumeLayout& layout, OutputJob& job);

}  // namespace landfall
