// A run as a Live Activity. The app's widget extension lists `BothyRunWidget()`.

import ActivityKit
import SwiftUI
import WidgetKit

public struct BothyRun: ActivityAttributes {
    public struct ContentState: Codable, Hashable {
        let title: String
        let text: String
        let isPaused: Bool

        public init(title: String, text: String, isPaused: Bool) {
            (self.title, self.text, self.isPaused) = (title, text, isPaused)
        }
    }

    public let conversation: String

    public init(conversation: String) { self.conversation = conversation }
}

public struct BothyRunWidget: Widget {
    public init() {}

    public var body: some WidgetConfiguration {
        ActivityConfiguration(for: BothyRun.self) { run in
            summary(run).padding()
        } dynamicIsland: { run in
            DynamicIsland {
                DynamicIslandExpandedRegion(.bottom) { summary(run) }
            } compactLeading: {
                sign(run)
            } compactTrailing: {
                Text(isResting(run) ? "Paused" : "Working")
            } minimal: {
                sign(run)
            }
        }
    }

    private func isResting(_ run: ActivityViewContext<BothyRun>) -> Bool { run.state.isPaused || run.isStale }

    private func sign(_ run: ActivityViewContext<BothyRun>) -> Image {
        Image(systemName: isResting(run) ? "pause.circle" : "gearshape.2")
    }

    private func summary(_ run: ActivityViewContext<BothyRun>) -> some View {
        VStack(alignment: .leading) {
            Text(run.state.title).font(.headline).lineLimit(1)
            Text(isResting(run) ? "Paused. Open the app to go on." : run.state.text).font(.subheadline).lineLimit(2)
        }
        .privacySensitive()
    }
}
