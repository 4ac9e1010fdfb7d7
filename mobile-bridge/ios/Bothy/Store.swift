// The store port on the system's SQLite: one table, in which each store has a space of keys.

import Foundation
import SQLite3

private let layout = 1
private let columns = "space TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, UNIQUE (space, key)"
private let row = "FROM entries WHERE space = ? AND key = ?"
private let copied = unsafeBitCast(-1, to: sqlite3_destructor_type.self)

/// Use it only on `queue`. That is serial, so a new page reads only after the last one's writes.
final class Store: @unchecked Sendable {
    let queue = DispatchQueue(label: "dev.bothy.store")
    private var database: OpaquePointer?

    func serve(_ method: String, _ params: Params) throws -> Any? {
        if database == nil { try open() }
        switch method {
        case "store.get":
            return try keys(params).map { key -> Any in
                guard let bytes = try value(params("space"), key) else { return NSNull() }
                return bytes
            }
        case "store.has": return try keys(params).map { try !run("SELECT 1 \(row)", params.text("space"), $0).isEmpty }
        case "store.scan": return try select("key, value", params)
        case "store.keys": return try select("key", params).map { $0[0] }
        case "store.write": return try write(params)
        case "store.drop": try run("DELETE FROM entries WHERE space = ?", params.text("space"))
        case "store.compact": for statement in ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"] { try run(statement) }
        case "store.usage":
            let free = try Self.folder().resourceValues(forKeys: [.volumeAvailableCapacityKey]).volumeAvailableCapacity
            return ["usedBytes": try pragma("page_count") * pragma("page_size"), "freeBytes": free ?? 0]
        default: throw Failure.badCall
        }
        return nil
    }

    func dropCache() {
        if let database { sqlite3_db_release_memory(database) }
    }

    /// It and the WebView's own data, such as unsaved drafts, are left out of backups.
    private static func folder() throws -> URL {
        let own = URL.applicationSupportDirectory.appending(path: "Bothy")
        for var folder in [own, URL.libraryDirectory.appending(path: "WebKit")] {
            try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
            var values = URLResourceValues()
            values.isExcludedFromBackup = true
            try folder.setResourceValues(values)
        }
        return own
    }

    private func open() throws {
        do {
            try check(sqlite3_open(Self.folder().appending(path: "store.db").path(percentEncoded: false), &database))
            guard try pragma("user_version") <= layout else {
                throw Failure(code: "newer-format", message: "A newer version of the app wrote it.")
            }
            try run("PRAGMA journal_mode = WAL")
            try run("CREATE TABLE IF NOT EXISTS entries (\(columns))")
            try run("PRAGMA user_version = \(layout)")
        } catch {
            sqlite3_close(database)
            database = nil
            throw error
        }
    }

    private func keys(_ params: Params) throws -> [String] { try params("keys") }

    private func pragma(_ name: String) throws -> Int { try Int(cast(run("PRAGMA \(name)")[0][0], to: String.self)) ?? 0 }

    private func value(_ space: String, _ key: String) throws -> Data? {
        try run("SELECT value \(row)", space, key).first?[0] as? Data
    }

    private func select(_ wanted: String, _ range: Params) throws -> [[Any]] {
        let (skipsLower, reverse, limit): (Bool, Bool, Int) = try (range("skipsLower"), range("reverse"), range("limit"))
        let statement = """
            SELECT \(wanted) FROM entries WHERE space = ? AND key \(skipsLower ? ">" : ">=") ? AND key < ?
            ORDER BY key \(reverse ? "DESC" : "ASC") LIMIT \(limit)
            """
        return try run(statement, range.text("space"), range.text("lower"), range.text("upper"))
    }

    private func write(_ params: Params) throws -> Bool {
        let (space, relaxed): (String, Bool) = try (params("space"), params("relaxed"))
        try run("PRAGMA synchronous = \(relaxed ? "NORMAL" : "FULL")")
        try run("BEGIN IMMEDIATE")
        defer { if sqlite3_get_autocommit(database) == 0 { _ = try? run("ROLLBACK") } }
        for (key, expected) in try params.pairs("expected") {
            guard try value(space, key) == (expected as? Data) else { return false }
        }
        for (key, given) in try params.pairs("rows") {
            if given is NSNull {
                try run("DELETE \(row)", space, key)
            } else {
                try run("REPLACE INTO entries VALUES (?, ?, ifnull(?, x''))", space, key, cast(given, to: Data.self))
            }
        }
        try run("COMMIT")
        return true
    }

    @discardableResult
    private func run(_ sql: String, _ arguments: Any...) throws -> [[Any]] {
        var statement: OpaquePointer?
        try check(sqlite3_prepare_v2(database, sql, -1, &statement, nil))
        defer { sqlite3_finalize(statement) }
        for (index, argument) in zip(Int32(1)..., arguments) {
            if let text = argument as? String {
                try check(sqlite3_bind_text(statement, index, text, Int32(text.utf8.count), copied))
            } else if let bytes = argument as? Data {
                let code = bytes.withUnsafeBytes { (buffer: UnsafeRawBufferPointer) in
                    sqlite3_bind_blob(statement, index, buffer.baseAddress, Int32(buffer.count), copied)
                }
                try check(code)
            }
        }
        var rows: [[Any]] = []
        while try check(sqlite3_step(statement)) == SQLITE_ROW {
            rows.append((0..<sqlite3_column_count(statement)).map { read(column: $0, of: statement) })
        }
        return rows
    }

    /// A blob as Data, and all else as text.
    private func read(column: Int32, of statement: OpaquePointer?) -> Any {
        let isBlob = sqlite3_column_type(statement, column) == SQLITE_BLOB
        var bytes = Data()
        if let start = sqlite3_column_blob(statement, column) {
            bytes = Data(bytes: start, count: Int(sqlite3_column_bytes(statement, column)))
        }
        if isBlob { return bytes }
        return String(decoding: bytes, as: UTF8.self)
    }

    @discardableResult
    private func check(_ code: Int32) throws -> Int32 {
        if [SQLITE_OK, SQLITE_ROW, SQLITE_DONE].contains(code) { return code }
        let message = String(cString: sqlite3_errstr(code))
        throw Failure(code: code == SQLITE_FULL ? "disk-full" : "store-failed", message: message)
    }
}
