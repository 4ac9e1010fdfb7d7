// Notifications, and the Live Activity of each run at work.

import ActivityKit
import Foundation
import UserNotifications

#if SWIFT_PACKAGE
    import BothyActivity
#endif

/// If the app is ended without a word, the activity soon says that it is out of date.
private let freshSeconds = 600.0

@MainActor
enum Notices {
    static func notify(_ notice: Params) async throws {
        let (workspace, run) = try (notice.text("workspace"), notice.text("run"))
        let content = UNMutableNotificationContent()
        content.title = try notice.text("title")
        content.body = try notice.text("text")
        content.userInfo = ["bothyWorkspace": workspace, "bothyRun": run]
        content.sound = .default
        let request = UNNotificationRequest(identifier: "\(workspace)/\(run)", content: content, trigger: nil)
        try await UNUserNotificationCenter.current().add(request)
    }

    static func showWork(_ runs: [Params], isPaused: Bool) async throws {
        if !runs.isEmpty {
            // The run does not wait for the person's answer.
            Task { try await UNUserNotificationCenter.current().requestAuthorization(options: [.alert, .sound]) }
        }
        var left = Activity<BothyRun>.activities
        for run in runs {
            let id = try "\(run.text("workspace"))/\(run.text("run"))"
            let state = try BothyRun.ContentState(title: run.text("title"), text: run.text("text"), isPaused: isPaused)
            let content = ActivityContent(state: state, staleDate: Date(timeIntervalSinceNow: freshSeconds))
            if let at = left.firstIndex(where: { $0.attributes.conversation == id }) {
                await left.remove(at: at).update(content)
            } else {
                // The person may have turned Live Activities off, and the app may have no widget for them.
                _ = try? Activity.request(attributes: BothyRun(conversation: id), content: content)
            }
        }
        for ended in left { await ended.end(nil, dismissalPolicy: .immediate) }
    }
}
