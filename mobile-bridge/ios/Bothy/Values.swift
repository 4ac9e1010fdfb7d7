// Plain data to and from the channel's JSON: dictionaries, arrays, strings, numbers, booleans, NSNull and Data.

import Foundation

/// A frame holds this many bytes itself, and each chunk that goes ahead of it as many again.
let chunkBytes = 384 * 1024

/// Its code and message cross the channel, so they hold no path and no key.
public struct Failure: LocalizedError {
    public let code: String
    public let message: String
    public var errorDescription: String? { message }

    static let badCall = Failure(code: "bad-call", message: "The call has the wrong shape.")
}

func cast<T>(_ value: Any?, to _: T.Type = T.self) throws -> T {
    guard let value = value as? T else { throw Failure.badCall }
    return value
}

struct Params {
    let values: [String: Any]

    func callAsFunction<T>(_ name: String) throws -> T { try cast(values[name]) }

    func text(_ name: String) throws -> String { try self(name) }

    func isNull(_ name: String) -> Bool { values[name] == nil || values[name] is NSNull }

    func pairs(_ name: String) throws -> [(String, Any)] {
        try cast(values[name], to: [[Any]].self).map { pair in
            guard pair.count == 2 else { throw Failure.badCall }
            return (try cast(pair[0]), pair[1])
        }
    }
}

func unpack(_ json: Any, _ slots: [Int: Data]) throws -> Any {
    if let items = json as? [Any] { return try items.map { try unpack($0, slots) } }
    guard let fields = json as? [String: Any] else { return json }
    if let text = fields["$bytes"] as? String { return try cast(Data(base64Encoded: text), to: Data.self) }
    if let slot = fields["$bytes"] as? Int { return try cast(slots[slot], to: Data.self) }
    if fields["$undefined"] != nil { return NSNull() }
    if let text = fields["$number"] as? String { return Double(text) ?? .nan }
    let plain = try fields.map { ($0.hasPrefix("$$") ? String($0.dropFirst()) : $0, try unpack($1, slots)) }
    return Dictionary(plain) { first, _ in first }
}

/// Gives what JSONSerialization can write, and leaves in `ahead`, by slot, the bytes that must be sent first.
final class Packer {
    private(set) var ahead: [Data] = []
    private var roomBytes = chunkBytes

    func pack(_ value: Any) -> Any {
        if let items = value as? [Any] { return items.map(pack) }
        if let fields = value as? [String: Any] {
            return Dictionary(uniqueKeysWithValues: fields.map { ($0.hasPrefix("$") ? "$" + $0 : $0, pack($1)) })
        }
        guard let bytes = value as? Data else { return value }
        if bytes.count > roomBytes {
            ahead.append(bytes)
            return ["$bytes": ahead.count - 1]
        }
        roomBytes -= bytes.count
        return ["$bytes": bytes.base64EncodedString()]
    }
}
