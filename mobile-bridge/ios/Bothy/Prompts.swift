// Asks the person for a key, for files or for a place to save one.

import PhotosUI
import UIKit

@MainActor
final class Prompt: NSObject, UIDocumentPickerDelegate, PHPickerViewControllerDelegate {
    private var answer: CheckedContinuation<Any?, Never>?

    /// Nil if the person cancels.
    func askForKey(origin: String) async throws -> String? {
        let alert = UIAlertController(title: "Key for \(origin)", message: "It stays on this device, and is sent only to that address.", preferredStyle: .alert)
        alert.addTextField { $0.isSecureTextEntry = true }
        alert.addAction(UIAlertAction(title: "Cancel", style: .cancel) { _ in self.finish(nil) })
        alert.addAction(UIAlertAction(title: "OK", style: .default) { [weak alert] _ in self.finish(alert?.textFields?.first?.text) })
        return try await ask(alert) as? String
    }

    func pickDocuments() async throws -> [(name: String, stream: ByteStream)] {
        let picker = UIDocumentPickerViewController(forOpeningContentTypes: [.item], asCopy: true)
        (picker.delegate, picker.allowsMultipleSelection) = (self, true)
        return try (await ask(picker) as? [URL] ?? []).map { copy in
            let file = try FileHandle(forReadingFrom: copy)
            try? FileManager.default.removeItem(at: copy)
            return (copy.lastPathComponent, ByteStream(read: { try file.read(upToCount: chunkBytes) }, close: { _ in try? file.close() }))
        }
    }

    /// As JPEG, which every model reads.
    func pickPhotos() async throws -> [(name: String, stream: ByteStream)] {
        var wanted = PHPickerConfiguration()
        (wanted.filter, wanted.selectionLimit) = (.images, 0)
        let picker = PHPickerViewController(configuration: wanted)
        picker.delegate = self
        return try (await ask(picker) as? [PHPickerResult] ?? []).map(\.itemProvider).map { photo in
            var isRead = false
            let read = { () async throws -> Data? in
                if isRead { return nil }
                isRead = true
                return try await withCheckedThrowingContinuation { (loaded: CheckedContinuation<Data?, Error>) in
                    _ = photo.loadDataRepresentation(for: .image) { bytes, error in
                        let jpeg = bytes.flatMap { UIImage(data: $0) }?.jpegData(compressionQuality: 0.9)
                        if let jpeg { loaded.resume(returning: jpeg) } else { loaded.resume(throwing: error ?? Failure.badCall) }
                    }
                }
            }
            return ("\(photo.suggestedName ?? "photo").jpg", ByteStream(read: read, close: { _ in }))
        }
    }

    /// iOS asks for the place only once the file is whole, so it is `end` that fails if the person cancels.
    func pickPlace(name: String) throws -> ByteStream {
        let folder = URL.temporaryDirectory.appending(path: UUID().uuidString)
        let draft = folder.appending(path: name.replacingOccurrences(of: "/", with: "-"))
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        try Data().write(to: draft)
        let file = try FileHandle(forWritingTo: draft)
        let end = { @MainActor () async throws -> Void in
            try file.close()
            let picker = UIDocumentPickerViewController(forExporting: [draft], asCopy: true)
            picker.delegate = self
            if try await self.ask(picker) == nil { throw Failure(code: "cancelled", message: "No place was chosen.") }
        }
        return ByteStream(write: { try file.write(contentsOf: $0) }, end: end, close: { _ in try? FileManager.default.removeItem(at: folder) })
    }

    func documentPicker(_: UIDocumentPickerViewController, didPickDocumentsAt urls: [URL]) { finish(urls) }

    func documentPickerWasCancelled(_: UIDocumentPickerViewController) { finish(nil) }

    func picker(_ picker: PHPickerViewController, didFinishPicking results: [PHPickerResult]) {
        picker.dismiss(animated: true)
        finish(results)
    }

    private func ask(_ controller: UIViewController) async throws -> Any? {
        let scenes = UIApplication.shared.connectedScenes.compactMap { $0 as? UIWindowScene }
        guard var top = scenes.compactMap(\.keyWindow).first?.rootViewController else { throw Failure(code: "no-window", message: "The app is not in front.") }
        while let over = top.presentedViewController { top = over }
        // A swipe would dismiss it without an answer.
        controller.isModalInPresentation = true
        top.present(controller, animated: true)
        return await withCheckedContinuation { answer = $0 }
    }

    private func finish(_ value: Any?) {
        answer?.resume(returning: value)
        answer = nil
    }
}
