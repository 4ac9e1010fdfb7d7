// Notifications, and the foreground service under which a run continues.
package dev.bothy.android

import android.app.Activity
import android.app.Notification
import android.app.NotificationChannel
import android.app.NotificationManager
import android.app.PendingIntent
import android.app.Service
import android.content.Context
import android.content.Intent
import android.net.Uri
import android.os.Bundle
import android.os.IBinder
import android.os.PowerManager
import dev.bothy.host.Shown

private const val WORK_ID = 0xB07
private const val NOTICE_ID = 0xB08

/** Android allows this kind of service six hours a day. */
private const val MAX_AWAKE_MS = 6 * 3_600_000L

private val Context.notifications get() = getSystemService(NotificationManager::class.java)!!

private fun Context.notificationOf(shown: Shown, channel: NotificationChannel): Notification.Builder {
    notifications.createNotificationChannel(channel)
    val address = Uri.Builder().scheme("bothy").appendPath(shown.workspace).appendPath(shown.run).build()
    val open = Intent(this, OpenActivity::class.java).setData(address)
    return Notification.Builder(this, channel.id)
        // The status bar shows only an icon's outline, and a launcher icon's is a disc.
        .setSmallIcon(android.R.drawable.stat_notify_chat)
        .setContentTitle(shown.title)
        .setContentText(shown.text)
        .setVisibility(Notification.VISIBILITY_PRIVATE)
        .setContentIntent(PendingIntent.getActivity(this, 0, open, PendingIntent.FLAG_IMMUTABLE))
}

internal fun Context.notify(notice: Shown) {
    val channel = NotificationChannel("bothy.notices", "Finished and waiting runs", NotificationManager.IMPORTANCE_DEFAULT)
    val notification = notificationOf(notice, channel).setAutoCancel(true).build()
    notifications.notify("${notice.workspace}/${notice.run}", NOTICE_ID, notification)
}

/** Takes a tap on a notification to the app, and tells the engine which conversation it was. */
class OpenActivity : Activity() {
    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        val conversation = intent.data?.pathSegments.orEmpty()
        if (conversation.size == 2) Phone.of(this).host.opened(workspace = conversation[0], run = conversation[1])
        packageManager.getLaunchIntentForPackage(packageName)?.let(::startActivity)
        finish()
    }
}

class RunService : Service() {
    private val awake by lazy {
        getSystemService(PowerManager::class.java)!!.newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, "bothy:run")
    }

    override fun onBind(intent: Intent?): IBinder? = null

    override fun onStartCommand(intent: Intent?, flags: Int, startId: Int): Int {
        started = this
        // Android ends an app whose service does not come to the foreground, even if its run has already finished.
        // It refuses if the app has just left the front, or has used its six hours.
        val isAllowed = runCatching { startForeground(WORK_ID, ongoing()) }.isSuccess
        if (!isAllowed || runs.isEmpty()) stop() else if (!awake.isHeld) awake.acquire(MAX_AWAKE_MS)
        return START_NOT_STICKY
    }

    /** The run is then as safe as in any app that the system may end: it continues from its journal. */
    override fun onTimeout(startId: Int, type: Int) = stop()

    override fun onDestroy() {
        if (started == this) started = null
        if (awake.isHeld) awake.release()
    }

    private fun stop() {
        started = null
        stopSelf()
    }

    private fun ongoing(): Notification {
        val channel = NotificationChannel("bothy.work", "Runs at work", NotificationManager.IMPORTANCE_LOW)
        return notificationOf(runs.firstOrNull() ?: Shown("", "", "Bothy", ""), channel)
            .setSubText(if (runs.size > 1) "${runs.size} runs" else null)
            .setOngoing(true)
            .setOnlyAlertOnce(true)
            .build()
    }

    internal companion object {
        private var runs = emptyList<Shown>()
        private var started: RunService? = null

        /** On the main thread. */
        fun show(context: Context, working: List<Shown> = runs) {
            runs = working
            val service = started
            if (working.isEmpty()) service?.stop()
            else if (service != null) context.notifications.notify(WORK_ID, service.ongoing())
            // Android refuses this in the background. It is tried again when the app comes to the front.
            else runCatching { context.startForegroundService(Intent(context, RunService::class.java)) }
        }
    }
}
