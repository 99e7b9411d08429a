// Package diffing compares states of an Azure resource and keeps the last known value of each path.
//
// Every difference between two states ends up in exactly one list of a [Result]. The first of these rules that
// applies to a path decides which:
//
//  1. A volatile or derived path is suppressed as such.
//  2. A masked or cut value is unknown, unless a change record says that a value which we masked has moved.
//  3. Null, "", [] and {} equal an absent value (empty), except where a key is itself the data.
//  4. A value against one that the other side's API version cannot show is suppressed if it is the default, and
//     unknown otherwise (api-version). So is a path in no schema that only one of two stated versions shows.
//     One in no schema that only change records have shown stays as they left it.
//  5. A value that Azure leaves out while it works, or fills in afterwards, is suppressed (late).
//  6. The default equals an absent value (default).
//  7. List items pair by key, and their order counts only where a rule says so (order).
//  8. Resource IDs and enums ignore case (case), and some paths have several spellings (spelling).
//  9. Anything else is a change, whether or not a rule or a schema knows the path.
//
// What is known of a resource type is data: one file in internal/arm/types, and the generated catalog/ of which API version
// shows which property. The package is pure, and a [State] never changes once made.
package diffing
