// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_NSCC_H
#define MRC_NSCC_H

#include "ns3/mrc-clock.h"
#include "ns3/mrc-congestion-ops.h"
#include "ns3/mrc-pool.h"

namespace ns3
{

/**
 * @ingroup mrc
 * Network-signalled congestion control (NSCC; Ultra Ethernet 1.0 section 3.6.13), which MRC adopts.
 * It is the default of both.
 *
 * Each SACK gives a queueing delay, which is its round trip less the base round trip, and an ECN
 * mark or none. Together they choose what happens to the window:
 *
 * - No mark, delay below the target: an increase in proportion to the room left, or a fast increase
 *   once a whole window has met almost no delay.
 * - No mark, delay above the target: a fair increase, which is the same for every sender.
 * - A mark, delay below the target: no change. Choosing other paths should be enough.
 * - A mark, delay above the target: a multiplicative decrease.
 *
 * When trims or a very long delay show a sudden incast, quick adapt cuts the window to the bytes
 * that were really delivered in about the last round trip.
 */
class Nscc : public MrcCongestionOps, public mrc::Pooled
{
  public:
    /// @return The object's TypeId.
    static TypeId GetTypeId();

    Ptr<MrcCongestionOps> Fork() override;
    MrcCongestionNeeds GetNeeds() const override;
    void Init(MrcCongestionState& state) override;
    void OnAck(MrcCongestionState& state, const MrcFeedback& ack) override;
    void OnNack(MrcCongestionState& state, const MrcFeedback& nack) override;
    void OnLoss(MrcCongestionState& state, uint32_t bytes) override;
    void OnRateChange(MrcCongestionState& state) override;

  private:
    struct Settings
    {
        Time targetDelay;
        Time adjustPeriod;
        Time qaThreshold;
        Time nearZeroDelay;
        double maxWindow;
        double minWindow;
        double alpha;
        double fairIncrease;
        double fastIncrease;
        double eta;
        double gamma;
        double maxDecrease;
        uint32_t adjustPackets;
        uint8_t qaGate;
        bool quickAdapt;
    };

    /// Derive the constants from the path's rate and round trip.
    void Scale(const MrcCongestionState& state);
    /// Shrink the window as the receiver asks, or restore it afterwards.
    void ApplyPenalty(MrcCongestionState& state, const MrcFeedback& ack);
    /// Take a round trip that is shorter than the assumed base round trip as the new base.
    void LowerBaseRtt(const MrcCongestionState& state, const MrcFeedback& feedback);
    void Average(double delay);
    /// @return Whether it has cut the window, or is still ignoring feedback from before its cut.
    bool QuickAdapt(MrcCongestionState& state, mrc::Picos now, bool loss, bool ecn, double delay);
    void Increase(MrcCongestionState& state, double bytes, double delay);
    void Decrease(MrcCongestionState& state, mrc::Picos now);
    /// Add the increases that have built up to the window, if it is time to.
    void Adjust(MrcCongestionState& state, mrc::Picos now);
    /// Shrink the window for a packet that was trimmed or lost.
    void Shrink(MrcCongestionState& state, uint32_t bytes) const;
    void Clamp(MrcCongestionState& state) const;

    Settings m_settings{};
    double m_scale{0};  ///< The bandwidth-delay product, over that of 100 Gb/s and 12 us
    double m_target{0}; ///< In picoseconds, as all delays here
    double m_maxWindow{0};
    mrc::Picos m_baseRtt{0};
    mrc::Picos m_lastAdjust{0};
    mrc::Picos m_lastDecrease{0};
    mrc::Picos m_qaEnd{0}; ///< When quick adapt's present period ends
    double m_averageDelay{0};
    double m_increase{0}; ///< Built up since the last adjustment; over the window, it is in bytes
    double m_savedWindow{0};   ///< From before the receiver's penalty; 0 if there is none
    int64_t m_received{0};     ///< Bytes acknowledged since the last adjustment
    int64_t m_achieved{0};     ///< Bytes acknowledged in quick adapt's present period
    int64_t m_ignored{0};      ///< Bytes accounted for since quick adapt's last cut
    int64_t m_toIgnore{0};     ///< Bytes that were in flight at that cut
    double m_calmBytes{0};     ///< Acknowledged in a row with a delay below NearZeroDelay
    bool m_fast{false};        ///< Whether the fast increase is on
    bool m_qaTriggered{false}; ///< A packet has been trimmed since quick adapt's last cut
};

} // namespace ns3

#endif // MRC_NSCC_H
