<manifest xmlns:android="http://schemas.android.com/apk/res/android">
  <uses-permission android:name="android.permission.INTERNET" />
  <uses-permission android:name="android.permission.FOREGROUND_SERVICE" />
  <uses-permission android:name="android.permission.FOREGROUND_SERVICE_DATA_SYNC" />
  <uses-permission android:name="android.permission.POST_NOTIFICATIONS" />
  <uses-permission android:name="android.permission.WAKE_LOCK" />

  <!-- The store and the keys are never backed up. This covers what the WebView keeps, such as unsaved drafts. -->
  <application android:allowBackup="false">
    <activity
      android:name="dev.bothy.android.PromptActivity"
      android:configChanges="orientation|screenSize|screenLayout|smallestScreenSize|keyboard|keyboardHidden|uiMode|density|fontScale|locale|layoutDirection"
      android:exported="false"
      android:theme="@android:style/Theme.Translucent.NoTitleBar" />
    <activity
      android:name="dev.bothy.android.OpenActivity"
      android:excludeFromRecents="true"
      android:exported="false"
      android:taskAffinity=""
      android:theme="@android:style/Theme.NoDisplay" />
    <service
      android:name="dev.bothy.android.RunService"
      android:exported="false"
      android:foregroundServiceType="dataSync" />
  </application>
</manifest>
