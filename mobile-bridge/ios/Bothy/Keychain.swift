// Keys, in the Keychain and for this device only.

import Foundation
import Security

enum Keychain {
    static func get(_ slot: String) throws -> String? {
        var found: CFTypeRef?
        try check(SecItemCopyMatching(query(slot, [kSecReturnData: true]), &found))
        return (found as? Data).map { String(decoding: $0, as: UTF8.self) }
    }

    /// Nil deletes it.
    static func set(_ slot: String, _ key: String?) throws {
        try check(SecItemDelete(query(slot)))
        guard let key else { return }
        // A run goes on for a moment after the screen locks.
        let access = kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly
        try check(SecItemAdd(query(slot, [kSecValueData: Data(key.utf8), kSecAttrAccessible: access]), nil))
    }

    private static func query(_ slot: String, _ more: [CFString: Any] = [:]) -> CFDictionary {
        var fields = more
        fields[kSecClass] = kSecClassGenericPassword
        fields[kSecAttrService] = "dev.bothy.keys"
        fields[kSecAttrAccount] = slot
        return fields as CFDictionary
    }

    private static func check(_ status: OSStatus) throws {
        if status == errSecSuccess || status == errSecItemNotFound { return }
        throw Failure(code: "model-key", message: "The Keychain refused, with status \(status).")
    }
}
